import type { LucideIcon } from "lucide-preact";
import type { ReadonlySignal } from "@preact/signals";
import type { Resource } from "../../live/resource";
import type { Face, Presence } from "../../ui";
import type { Conversation } from "../conversation/conversation";

/** A row of the list. */
export interface Entry {
  conversation: Conversation;
  face: Face;
  position?: string;
  presence?: Presence;
  /** The last action in one line. */
  preview: string;
  /** When the last action was. */
  at?: string;
  /** The newest item that would mark the conversation unread: a bot's words to the owner. */
  lastIncomingId?: string | null;
  /** The newest post that mentions the viewer, for one who has no inbox. */
  lastMentionId?: string;
  /** How many cards wait for the owner. */
  openCards?: number;
  /** Archived, and so out of the way until asked for. */
  folded?: boolean;
}

/** One kind of conversation in the list. */
export interface ListSection {
  title: () => string;
  source: Resource<unknown>;
  /** Undefined until the source has loaded. */
  entries: ReadonlySignal<Entry[] | undefined>;
  create: { href: string; label: () => string };
  /** Shown in place of the rows while there are none. */
  empty?: { icon: LucideIcon; title: () => string; text: () => string };
  /** The same in one quiet line, for a section that the owner can do without. */
  hint?: () => string;
}

/** The latest action first, those with none last, and ties as they were. */
export const byLastAction = (entries: Entry[]) => entries.toSorted((a, b) => timeOf(b) - timeOf(a));

const timeOf = ({ at }: Entry) => (at ? Date.parse(at) : 0);

/** Ignores case, width, accents and the difference between hiragana and katakana. */
const fold = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/(\p{Script=Latin})\p{Mark}+/gu, "$1")
    .normalize("NFC")
    .toLowerCase()
    .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));

export const matches = ({ face, position = "" }: Pick<Entry, "face" | "position">, filter: string) =>
  fold(`${face.name} ${position}`).includes(fold(filter).trim());

/** Those that match, the likeliest first: a name that begins so, then one that holds it, then a position. */
export function bestMatches<T extends { name: string; position?: string }>(all: T[], typed: string): T[] {
  const wanted = fold(typed).trim();
  const rank = ({ name }: T) => (fold(name).startsWith(wanted) ? 0 : fold(name).includes(wanted) ? 1 : 2);
  return all
    .filter(({ name, position }) => matches({ face: { name }, position }, typed))
    .sort((a, b) => rank(a) - rank(b));
}
