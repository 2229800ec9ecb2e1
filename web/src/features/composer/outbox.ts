import { signal } from "@preact/signals";
import { api } from "../../api/client";
import { asFault, Fault, isTemporary } from "../../api/fault";
import { viewer } from "../../app/viewer";
import { backoff } from "../../lib/async";
import { randomKey } from "../../lib/browser";
import { on } from "../../live/events";
import { perConversation, type Conversation } from "../conversation/conversation";
import { quoteFields } from "../quotes/quote";
import { hasAny } from "./attachment";
import { draftOf, type Content } from "./draft";
import { browserStore } from "./browserStore";
import { t } from "./text";

/** A message that has left the box, and that the server has not yet answered for. */
export interface Send extends Content {
  /** Its Idempotency-Key, which makes any number of attempts one message. */
  key: string;
  conversation: Conversation;
  fields?: object;
  at: number;
  /** Whether the server may have it. Only one that has waited behind another since it was written surely has not. */
  setOut?: boolean;
}

const PART_HEADER = 1024;

const saved = browserStore<Send>("outbox");

/** Sends a conversation's messages in order. Each ends with the server, or back in the box with the reason. */
class Outbox {
  readonly sends = signal<Send[]>([]);
  /** Those that the server has taken, until the open timeline has been read again. */
  readonly answered = signal<Send[]>([]);
  /** The first send found no server, and will be tried again. */
  readonly stalled = signal(false);
  /** How much of the first send's images and files has gone, from 0 to 1. */
  readonly progress = signal(0);
  /** Reads the open timeline again. */
  onAnswer?: () => Promise<void>;
  private draining = false;
  private attempt?: AbortController;

  constructor() {
    // A tab that opens takes up what the others are sending. What ends in one, by a Cancel too, ends in all.
    saved.onChange((key, kept) => {
      const send = this.sends.value.find((other) => other.key === key);
      if (send && !kept) this.forget(send);
    });
  }

  add(send: Send): void {
    this.sends.value = [...this.sends.value, send];
    if (!this.draining) void this.drain();
  }

  takeBack(send: Send, fault?: Fault): void {
    if (!this.holds(send)) return;
    draftOf(send.conversation).giveBack({ ...send, key: send.setOut ? send.key : undefined }, fault);
    this.drop(send);
  }

  private async drain(): Promise<void> {
    this.draining = true;
    for (let send; (send = this.sends.value[0]);) {
      const fault = await this.deliver(send).then(() => undefined, asFault);
      this.stalled.value = false;
      if (fault) this.takeBack(send, fault);
      if (this.holds(send)) this.answered.value = [...this.answered.value, send];
      this.drop(send);
      void this.showAnswered(send);
    }
    this.draining = false;
  }

  private async showAnswered(send: Send): Promise<void> {
    await this.onAnswer?.();
    this.answered.value = this.answered.value.filter((other) => other !== send);
  }

  private async deliver(send: Send): Promise<void> {
    checkSize(send);
    send.setOut = true;
    const { conversation, key, text, images, files, fields } = send;
    const onProgress = (share: number) => (this.progress.value = share);
    const request = {
      path: conversation,
      key,
      body: { ...fields, ...quoteFields(send.quote), via: "web", message: text } as const,
      attachments: hasAny(send) ? { images, files, onProgress } : undefined,
    };
    for (let failures = 0; this.holds(send); failures++) {
      const { signal } = (this.attempt = new AbortController());
      onProgress(0);
      try {
        await api.post("/api/{kind}/{id}/messages", { ...request, signal });
        return;
      } catch (error) {
        if (signal.aborted || isStoredAnyway(asFault(error))) return;
        if (!isTemporary(asFault(error))) throw error;
      }
      this.stalled.value = true;
      await waitToRetry(backoff(failures), signal);
    }
  }

  private holds(send: Send): boolean {
    return this.sends.value.includes(send);
  }

  private drop(send: Send): void {
    if (!this.holds(send)) return;
    this.forget(send);
    void saved.remove(send.key);
  }

  private forget(send: Send): void {
    if (send === this.sends.value[0]) this.attempt?.abort();
    this.sends.value = this.sends.value.filter((other) => other !== send);
  }
}

/** A room has stored the post, and shows there that no responder could be chosen. */
const isStoredAnyway = ({ code }: Fault) => /^(JEV|FEATURE)_/.test(code);

export const outboxOf = perConversation(() => new Outbox());

export function send(conversation: Conversation, content: Content, fields?: object): void {
  const outgoing = { ...content, conversation, fields, key: content.key ?? randomKey(), at: Date.now() };
  void saved.put(outgoing.key, outgoing);
  outboxOf(conversation).add({ ...outgoing, setOut: !!content.key });
}

/** Carries on with what was unanswered when the page last closed. */
export async function resumeSending(): Promise<void> {
  const sends = await saved.all();
  for (const send of sends.sort((a, b) => a.at - b.at)) outboxOf(send.conversation).add({ ...send, setOut: true });
}

/** Waits that long, or until the connection is back or the send is cancelled. */
function waitToRetry(ms: number, cancelled: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      stop();
      resolve();
    };
    const timer = setTimeout(done, ms);
    const stop = on("resync", done);
    cancelled.addEventListener("abort", done);
  });
}

/** The server would hang up in mid upload, which looks like a broken connection and would be retried for ever. */
function checkSize({ text, images, files }: Send): void {
  const parts = [text, ...images, ...files];
  if (new Blob(parts).size + PART_HEADER * parts.length > viewer.sendLimit * 2 ** 20)
    throw new Fault("REQUEST_TOO_LARGE", t.tooLarge(viewer.sendLimit));
}
