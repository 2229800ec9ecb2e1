import { api } from "../../api/client";
import { replaceToken, token as heldToken } from "../../api/credential";
import { replaceStep } from "../../app/history";
import { browserName, randomKey } from "../../lib/browser";
import { stored } from "../../lib/stored";

/** Stored, so that a link which was used up by an answer that got lost still works in this browser. */
const attempt = stored("attempt", "");

/** This browser, as it asks to be signed in. */
export const thisDevice = () => ({ name: browserName(), attempt: (attempt.value = attempt.peek() || randomKey()) });

/** Keeps a form or a button busy while the browser loads another page. */
export const untilUnloaded = () => new Promise<never>(() => {});

/** Ends the credential that this browser is about to forget, so that its account lists no device which nobody has. */
async function revokeThisDevice(): Promise<void> {
  const credentialId = (await api.get("/api/account")).devices.find(({ current }) => current)?.id;
  if (credentialId) await api.delete("/api/account/credentials/{credentialId}", { path: { credentialId } });
}

/** Loads an address of the app under a new credential. It takes the place of the link in the browser's history. */
export async function enter(token: string, address: string): Promise<never> {
  // It fails for a key, which others may hold too, and for a device that is gone already.
  if (heldToken && heldToken !== token) await revokeThisDevice().catch(() => {});
  replaceStep(address);
  replaceToken(token);
  attempt.value = "";
  return untilUnloaded();
}
