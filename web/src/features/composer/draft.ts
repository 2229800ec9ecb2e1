import { computed, signal } from "@preact/signals";
import { asFault, Fault } from "../../api/fault";
import type { Quote } from "../../api/schema";
import { leavesOpen } from "../../api/write";
import { stored } from "../../lib/stored";
import { conversationUrl, perConversation } from "../conversation/conversation";
import type { ConversationItem } from "../conversation/timeline";
import { hasAny, joined, prepare, without, type Attached } from "./attachment";
import { browserStore } from "./browserStore";
import { t } from "./text";

export interface Content extends Attached {
  text: string;
  /** What it replies to or forwards. */
  quote?: Quote;
  /** Its Idempotency-Key, if it has been on its way before. */
  key?: string;
}

/** A message that is back in the box, though the server may have it too. */
interface Returned extends Content {
  /** The server has answered that it failed. Otherwise nobody knows what became of it. */
  refused: boolean;
}

/** All but the text. It is stored as one value, so a file in `returned` stays the same object as the attached one. */
interface Kept extends Attached {
  returned: Returned[];
}

const nothing: Kept = { images: [], files: [], returned: [] };
const saved = browserStore<Kept>("attachments");

/** What is in a conversation's box. It survives a reload, and is the same in every tab. */
class Draft {
  readonly text;
  readonly quote;
  private readonly kept = signal(nothing);
  readonly attached = computed<Attached>(() => ({ images: this.kept.value.images, files: this.kept.value.files }));
  readonly returned = computed(() => this.kept.value.returned);
  /** How many picked files are still being read or scaled. */
  readonly preparing = signal(0);
  /** Why the last send came back or left the box again, or a file was not attached. */
  readonly problem = signal<{ fault: Fault; refused: boolean }>();
  private readonly restored: Promise<void>;

  constructor(private readonly key: string) {
    this.text = stored(`draft:${key}`, "");
    this.quote = stored<Quote | undefined>(`quote:${key}`, undefined);
    this.restored = saved.get(key).then((found) => {
      const [before, since] = [{ ...nothing, ...found }, this.kept.value];
      if (found) this.kept.value = { ...joined(before, since), returned: [...before.returned, ...since.returned] };
    });
    saved.onChange((changed, found) => changed === key && (this.kept.value = found ?? nothing));
  }

  async attach(files: File[]): Promise<void> {
    this.problem.value = undefined;
    this.preparing.value += files.length;
    // One at a time, which keeps their order, and a phone's memory.
    for (const file of files) {
      try {
        const added = await prepare(file);
        this.keep(joined(this.kept.value, added));
      } catch (error) {
        this.problem.value = { fault: asFault(error), refused: false };
      }
      this.preparing.value--;
    }
  }

  detach(kind: keyof Attached, index: number): void {
    this.keep({ [kind]: this.kept.value[kind].toSpliced(index, 1) });
  }

  /** Empties the box and returns what was in it. A message that may have arrived goes again under its old key. */
  take(): Content {
    const content = { text: this.text.value.trim(), quote: this.quote.value, ...this.attached.value };
    const again = this.returned.value.find((earlier) => !earlier.refused && isSame(earlier, content));
    this.text.value = "";
    this.quote.value = undefined;
    this.problem.value = undefined;
    this.keep(nothing);
    return { ...content, key: again?.key };
  }

  /** Puts a message that was not sent before whatever has been typed since. Without a key, it never set out. */
  giveBack({ text, quote, images, files, key }: Content, fault?: Fault): void {
    const { returned } = this.kept.value;
    // Another tab may have been sending it too, and have put it back, or so far only its text.
    if (returned.some((earlier) => earlier.key === key)) return;
    const refused = !!fault && !leavesOpen(fault);
    const since = fault ? withoutParagraphs(this.text.value, text) : this.text.value;
    this.text.value = [text, since].filter(Boolean).join("\n\n");
    this.quote.value = quote ?? this.quote.value;
    this.problem.value = fault && { fault, refused: true };
    this.keep({
      ...joined({ images, files }, this.kept.value),
      returned: key ? [...returned, { text, quote, images, files, key, refused }] : returned,
    });
  }

  /** Takes out of the box what these items show to have arrived after all, or to have been sent again from the chat. */
  dropArrived(items: ConversationItem[]): void {
    for (const message of this.returned.peek()) {
      const item = items.find(({ idempotencyKey }) => idempotencyKey === message.key);
      if (!item || (message.refused && !item.resentAs)) continue;
      this.text.value = withoutParagraphs(this.text.value, message.text);
      if (isSameQuote(message.quote, this.quote.value)) this.quote.value = undefined;
      this.problem.value = message.refused ? undefined : { fault: new Fault("ARRIVED", t.arrived), refused: false };
      const returned = this.returned.value.filter((other) => other !== message);
      this.keep({ ...without(this.kept.value, message), returned });
    }
  }

  private keep(change: Partial<Kept>): void {
    this.kept.value = { ...this.kept.value, ...change };
    void this.restored.then(() => {
      const kept = this.kept.value;
      return hasAny(kept) || kept.returned.length > 0 ? saved.put(this.key, kept) : saved.remove(this.key);
    });
  }
}

const isSameQuote = (a?: Quote, b?: Quote) => a?.messageId === b?.messageId && a?.forwarded === b?.forwarded;

const isSame = (a: Content, b: Content) =>
  a.text === b.text && isSameQuote(a.quote, b.quote) && !hasAny(without(a, b)) && !hasAny(without(b, a));

/** A text that the owner has rewritten stays as it is. */
const withoutParagraphs = (text: string, paragraphs: string) =>
  `\n\n${text}\n\n`.replace(`\n\n${paragraphs}\n\n`, "\n\n").replace(/^\n\n|\n\n$/g, "");

export const draftOf = perConversation((conversation) => new Draft(conversationUrl(conversation)));
