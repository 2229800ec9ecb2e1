import { asFault, explain } from "../api/fault";
import { texts } from "../lib/i18n";
import { confirm } from "./Dialog";

const t = texts({
  en: { title: "Changed while you were editing", action: "Replace with mine" },
  ja: { title: "編集中にほかで変更されました", action: "自分の内容で置き換える" },
});

/**
 * Sends a save that names its base, so that the server merges it with what others have changed since. Where both have
 * changed the same thing, the owner is shown the other side and chooses.
 */
export async function saveMerging<T>(send: (overrule: boolean) => Promise<T>): Promise<T> {
  try {
    return await send(false);
  } catch (error) {
    const fault = asFault(error);
    if (fault.code !== "EDIT_CONFLICT") throw error;
    if (!(await confirm({ title: t.title, text: explain(fault), action: t.action, danger: true }))) throw error;
    return send(true);
  }
}

/** A form holds only the address of the saved picture, so a new one replaces whichever is there. */
export const withoutAvatar = (base: object) => ({ ...base, avatar: undefined });
