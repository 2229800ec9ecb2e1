import { computed } from "@preact/signals";
import { signedOut } from "../api/client";
import { token } from "../api/credential";

/** The browser holds a credential, and the server has not refused it. */
export const isSignedIn = computed(() => token !== "" && !signedOut.value);
