import { effect } from "@preact/signals";
import { api, signedOut } from "../../api/client";
import { replaceToken, token } from "../../api/credential";
import { connection } from "../../live/connection";

const LINK = "#pair=";

/** The secret of the link from `bellteam open` by which the page was opened, or "". */
export const link = location.hash.startsWith(LINK) ? location.hash.slice(LINK.length) : "";

/** Takes the link's secret out of the address bar and the history. */
export const forgetLink = () => link && history.replaceState(null, "", location.pathname);

/** Whether to show the pairing screen in place of the app. A paired browser does not wait for the server to say. */
export async function needsPairing(): Promise<boolean> {
  // A link that is opened in a tab which shows BellTeam already changes only the hash.
  addEventListener("hashchange", () => location.hash.startsWith(LINK) && location.reload());
  if (token && !link) return false;
  // Where the server cannot be reached, the app says so.
  const session = await api.get("/api/session").catch(() => undefined);
  if (!session) return false;
  if (!token) return !!link || !!session.pairable || session.admittedBy === "first_run";
  if (session.pairable) replaceToken("");
  else forgetLink();
  return false;
}

/** Leaves the app when this browser has been revoked, or its network is trusted no longer. */
export function leaveWhenUnpaired(): void {
  effect(() => {
    if (!signedOut.value && connection.value !== "signedOut") return;
    // If it is a proxy that wants a login, the banner offers that.
    api.get("/api/session").then(
      ({ pairable }) => pairable && replaceToken(""),
      () => undefined,
    );
  });
}
