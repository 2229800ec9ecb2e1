import { signal } from "@preact/signals";
import { api } from "../../api/client";
import { replaceToken } from "../../api/credential";
import { asFault, Fault } from "../../api/fault";
import { browserName } from "../../lib/browser";
import { stored } from "../../lib/stored";
import { forgetLink, link } from "./admission";
import { t } from "./text";

const POLL_EVERY = 1_000;

/** Stored, since a phone may drop the page while its owner approves the code in another app. */
export const waiting = stored<{ code: string; token: string } | null>("pairing", null);
/** The token that this browser asks for. It is stored before it is sent, so an answer that is lost does no harm. */
const proposed = stored("proposedToken", "");
export const linkFault = signal<Fault>();
export const fault = signal<Fault>();

/** Goes on until the browser is paired, and the page is loaded afresh. */
export async function pair(): Promise<void> {
  if (!canStore()) return void (fault.value = new Fault("PAGE_ERROR", t.needsStorage));
  let unusedLink = link;
  for (;;) {
    try {
      const token = waiting.value && !unusedLink ? await poll(waiting.value.token) : await ask(unusedLink);
      if (token) {
        waiting.value = null;
        proposed.value = "";
        forgetLink();
        return replaceToken(token);
      }
      fault.value = undefined;
    } catch (error) {
      const failure = asFault(error);
      if (failure.code === "PAIRING_LINK_INVALID") {
        linkFault.value = failure;
        unusedLink = "";
        forgetLink();
      } else if (failure.code === "PAIRING_NOT_FOUND") waiting.value = null;
      else fault.value = failure;
    }
    await new Promise((resume) => setTimeout(resume, fault.value ? 5 * POLL_EVERY : POLL_EVERY));
  }
}

/** Gives the token if the browser needs no approval. */
async function ask(link: string): Promise<string | undefined> {
  const token = (proposed.value ||= newToken());
  const { status, code = "" } = await api.post("/api/pairing", { body: { name: browserName(), link, token } });
  if (status === "paired") return token;
  waiting.value = { code, token };
}

function newToken(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(20));
  return `bt_${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** Gives the token once it has been approved. */
async function poll(token: string): Promise<string | undefined> {
  const { status } = await api.get("/api/pairing", { header: { Authorization: `Bearer ${token}` } });
  return status === "paired" ? token : undefined;
}

function canStore(): boolean {
  try {
    return localStorage.length >= 0;
  } catch {
    return false;
  }
}
