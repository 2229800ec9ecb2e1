import { effect, signal } from "@preact/signals";
import { language, texts } from "../lib/i18n";

/** Only a device that shows Japanese fetches these. Until they have come, the server's English is shown. */
const japanese = signal<typeof import("./faults.ja")>();
effect(() => {
  if (language.value === "ja") import("./faults.ja").then((tables) => (japanese.value = tables)).catch(() => {});
});

/** A code for programs and a sentence for people, from the server or from this page. */
export class Fault extends Error {
  constructor(
    readonly code: string,
    message = "",
    /** The HTTP status, or 0 where no answer came. */
    readonly status = 0,
  ) {
    super(message);
  }
}

export const asFault = (error: unknown): Fault =>
  error instanceof Fault ? error : new Fault("PAGE_ERROR", error instanceof Error ? error.message : String(error));

/** The request got no real answer. It may or may not have been carried out, and may work later. */
export const isTemporary = ({ code }: Fault) => ["UNREACHABLE", "UNANSWERED", "DAEMON_UNAVAILABLE"].includes(code);

const own = texts<Record<string, string>>({
  en: {
    UNREACHABLE: "BellTeam cannot be reached. Check the connection and try again.",
    UNANSWERED: "BellTeam cannot be reached, so this may not have been done. Try again: it will not be done twice.",
    SIGNED_OUT: "You are signed out. Sign in and try again.",
    // The server's sentence has a long command, which that screen shows too.
    HARNESS_LOGGED_OUT: "The AI is not signed in. Sign in under Settings, AI sign-in.",
    // The server's sentences for these give an id, and tell a bot or a script where to find the right one.
    BOT_NOT_FOUND: "This bot is gone. It may have been deleted.",
    ROOM_NOT_FOUND: "This room is gone. It may have been deleted.",
    SCHEDULE_NOT_FOUND: "This schedule is gone. It may have been deleted.",
    MEMORY_NOT_FOUND: "This memory has been changed or deleted. Open it again from the list.",
    KNOWLEDGE_NOT_FOUND: "This note is gone. It may have been deleted.",
    DOCUMENT_NOT_FOUND: "There is no such document.",
    SURFACE_ITEM_NOT_FOUND: "This item is gone. It may have been removed.",
    SEAT_NOT_FOUND: "This seat is gone. It may have been deleted.",
    MEMBER_NOT_FOUND: "This guest is no longer in the room.",
    TEAM_NOT_FOUND: "There is no such team.",
    TEAM_MEMBER_NOT_FOUND: "This person is not in the team.",
    DEVICE_NOT_FOUND: "This device has been revoked already.",
    TOKEN_NOT_FOUND: "This token has been revoked already.",
    KEY_NOT_FOUND: "This key has been revoked already.",
  },
  ja: {
    UNREACHABLE: "BellTeamに接続できません。通信を確認して、もう一度お試しください。",
    UNANSWERED: "BellTeamに接続できず、完了したか確認できません。もう一度お試しください。二重には実行されません。",
    SIGNED_OUT: "ログインが切れています。ログインしてから、もう一度お試しください。",
    HARNESS_LOGGED_OUT: "AIの認証が切れています。設定の「AIの認証」から認証してください。",
  },
});

/** For a code that came with no sentence, as in an imported history. */
const lastResorts = texts<Record<string, string>>({
  en: { AITERM_TURN_RATE_LIMITED: "The AI has reached its usage limit.", other: "The AI stopped with an error." },
  ja: { other: "AIがエラーで止まりました。" },
});

/** A fault, a notice, or the reason of a delivery. */
export interface Problem {
  code: string;
  message?: string;
}

/** A sentence in the owner's language where we have one, and the server's words if that leaves something out. */
export function wordsOf({ code, message }: Problem): { sentence: string; particulars?: string } {
  const bare = code.replace(/:.*/s, "");
  // The API has these codes under every driver, so they mean nothing to people.
  const unexplained = bare.startsWith("AITERM_") ? (lastResorts[bare] ?? lastResorts.other) : undefined;
  const tables = language.value === "ja" ? japanese.value : undefined;
  const pattern = tables?.japanesePatterns[bare];
  const sentence = own[bare] ?? tables?.japaneseFaults[bare] ?? (pattern && message?.replace(...pattern));
  if (sentence) return { sentence };
  const summary = tables?.japaneseSummaries[bare];
  return summary ? { sentence: summary, particulars: message } : { sentence: message || (unexplained ?? code) };
}

/** The same as plain text, for where an `Explanation` does not fit. */
export function explain(problem: Problem): string {
  const { sentence, particulars } = wordsOf(problem);
  return particulars ? `${sentence}（${particulars}）` : sentence;
}
