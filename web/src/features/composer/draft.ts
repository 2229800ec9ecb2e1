import { signal } from "@preact/signals";
import { asFault, type Fault } from "../../api/fault";
import { stored } from "../../lib/stored";
import { conversationUrl, perConversation } from "../conversation/conversation";
import { hasAny, joined, prepare, type Attached } from "./attachment";
import { browserStore } from "./browserStore";

export interface Content extends Attached {
  text: string;
}

const saved = browserStore<Attached>("attachments");

/** What is in a conversation's box. It survives a reload. */
class Draft {
  readonly text;
  readonly attached = signal<Attached>({ images: [], files: [] });
  /** How many picked files are still being read or scaled. */
  readonly preparing = signal(0);
  /** Why the last send came back, or a file was not attached. */
  readonly problem = signal<{ fault: Fault; refused: boolean }>();
  private readonly restored: Promise<void>;

  constructor(private readonly key: string) {
    this.text = stored(`draft:${key}`, "");
    this.restored = saved.get(key).then((kept) => {
      if (kept) this.attached.value = joined(kept, this.attached.value);
    });
  }

  async attach(files: File[]): Promise<void> {
    this.problem.value = undefined;
    this.preparing.value += files.length;
    // One at a time, which keeps their order, and a phone's memory.
    for (const file of files) {
      try {
        const added = await prepare(file);
        this.setAttached(joined(this.attached.value, added));
      } catch (error) {
        this.problem.value = { fault: asFault(error), refused: false };
      }
      this.preparing.value--;
    }
  }

  detach(kind: keyof Attached, index: number): void {
    this.setAttached({ ...this.attached.value, [kind]: this.attached.value[kind].toSpliced(index, 1) });
  }

  /** Empties the box and returns what was in it. */
  take(): Content {
    const content = { text: this.text.value.trim(), ...this.attached.value };
    this.text.value = "";
    this.problem.value = undefined;
    this.setAttached({ images: [], files: [] });
    return content;
  }

  /** Puts a message that was not sent before whatever has been typed since. */
  giveBack({ text, ...attached }: Content, fault?: Fault): void {
    this.text.value = [text, this.text.value].filter(Boolean).join("\n\n");
    this.problem.value = fault && { fault, refused: true };
    this.setAttached(joined(attached, this.attached.value));
  }

  private setAttached(attached: Attached): void {
    this.attached.value = attached;
    void this.restored.then(() =>
      hasAny(this.attached.value) ? saved.put(this.key, this.attached.value) : saved.remove(this.key),
    );
  }
}

export const draftOf = perConversation((conversation) => new Draft(conversationUrl(conversation)));
