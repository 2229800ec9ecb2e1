import { replaceToken } from "../../api/credential";
import { replaceStep } from "../../app/history";
import { browserName, randomKey } from "../../lib/browser";
import { stored } from "../../lib/stored";

/** Stored, so that a link which was used up by an answer that got lost still works in this browser. */
const attempt = stored("attempt", "");

/** This browser, as it asks to be signed in. */
export const thisDevice = () => ({ name: browserName(), attempt: (attempt.value = attempt.peek() || randomKey()) });

/** Keeps a form or a button busy while the browser loads another page. */
export const untilUnloaded = () => new Promise<never>(() => {});

/** Loads an address of the app under a new credential. It takes the place of the link in the browser's history. */
export function enter(token: string, address: string): Promise<never> {
  replaceStep(address);
  replaceToken(token);
  attempt.value = "";
  return untilUnloaded();
}
