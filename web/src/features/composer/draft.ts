import { signal } from "@preact/signals";
import { asFault, type Fault } from "../../api/fault";
import { stored } from "../../lib/stored";
import { conversationUrl, perConversation } from "../conversation/conversation";
import { prepareImage } from "../images/prepare";
import { shelf } from "./shelf";

export interface Content {
  text: string;
  images: Blob[];
}

const savedImages = shelf<Blob[]>("drafts");

/** What is in a conversation's box. It survives a reload. */
class Draft {
  readonly text;
  readonly images = signal<Blob[]>([]);
  /** How many picked files are still being scaled. */
  readonly preparing = signal(0);
  /** Why the last send came back, or a file was not attached. */
  readonly problem = signal<{ fault: Fault; refused: boolean }>();
  private readonly restored: Promise<void>;

  constructor(private readonly key: string) {
    this.text = stored(`draft:${key}`, "");
    this.restored = savedImages.get(key).then((saved) => {
      if (saved) this.images.value = [...saved, ...this.images.value];
    });
  }

  async attach(files: File[]): Promise<void> {
    this.problem.value = undefined;
    this.preparing.value += files.length;
    // One at a time, which keeps their order, and a phone's memory.
    for (const file of files) {
      try {
        const image = await prepareImage(file);
        this.setImages([...this.images.value, image]);
      } catch (error) {
        this.problem.value = { fault: asFault(error), refused: false };
      }
      this.preparing.value--;
    }
  }

  detach(index: number): void {
    this.setImages(this.images.value.toSpliced(index, 1));
  }

  /** Empties the box and returns what was in it. */
  take(): Content {
    const content = { text: this.text.value.trim(), images: this.images.value };
    this.text.value = "";
    this.problem.value = undefined;
    this.setImages([]);
    return content;
  }

  /** Puts a message that was not sent before whatever has been typed since. */
  giveBack({ text, images }: Content, fault?: Fault): void {
    this.text.value = [text, this.text.value].filter(Boolean).join("\n\n");
    this.problem.value = fault && { fault, refused: true };
    this.setImages([...images, ...this.images.value]);
  }

  private setImages(images: Blob[]): void {
    this.images.value = images;
    void this.restored.then(() =>
      this.images.value.length > 0 ? savedImages.put(this.key, this.images.value) : savedImages.remove(this.key),
    );
  }
}

export const draftOf = perConversation((conversation) => new Draft(conversationUrl(conversation)));
