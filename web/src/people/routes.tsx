import type { ComponentChildren } from "preact";
import type { Route } from "../app/Shell";
import { lazy } from "../ui";
import { isSignedIn } from "./session";
import { SignIn } from "./signin/SignIn";

const Consent = lazy(() => import("./consent/Consent"), "Consent");

type Page = [pattern: string, page: (params: Record<string, string>) => ComponentChildren];

/** These take the whole window, and are shown whether or not the person is signed in. */
export const pages: Page[] = [["/authorize", () => (isSignedIn.value ? <Consent /> : <SignIn />)]];

/** These are shown beside the list of rooms, once the person is signed in. */
export const routes: Route[] = [["/", () => ({ main: null, front: "side" })]];
