import { signal } from "@preact/signals";
import { api } from "../../api/client";
import { asFault, Fault, isTemporary } from "../../api/fault";
import { backoff } from "../../lib/async";
import { randomKey } from "../../lib/browser";
import { on } from "../../live/events";
import { perConversation, type Conversation } from "../conversation/conversation";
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
}

const LARGEST_SEND = 96 * 2 ** 20;
const PART_HEADER = 1024;

const saved = browserStore<Send>("outbox");

/** Sends a conversation's messages in order. Each ends with the server, or back in the box with the reason. */
class Outbox {
  readonly sends = signal<Send[]>([]);
  /** The first send found no server, and will be tried again. */
  readonly stalled = signal(false);
  /** How much of the first send's images and files has gone, from 0 to 1. */
  readonly progress = signal(0);
  /** Runs when the server has answered, before the send is dropped: the open timeline shows it by then. */
  onAnswer?: () => Promise<void>;
  private draining = false;
  private attempt?: AbortController;

  add(send: Send): void {
    this.sends.value = [...this.sends.value, send];
    void saved.put(send.key, send);
    if (!this.draining) void this.drain();
  }

  takeBack(send: Send, fault?: Fault): void {
    if (!this.holds(send)) return;
    if (send === this.sends.value[0]) this.attempt?.abort();
    draftOf(send.conversation).giveBack(send, fault);
    this.drop(send);
  }

  private async drain(): Promise<void> {
    this.draining = true;
    for (let send; (send = this.sends.value[0]);) {
      const fault = await this.deliver(send).then(() => undefined, asFault);
      this.stalled.value = false;
      if (fault) this.takeBack(send, fault);
      await this.onAnswer?.();
      this.drop(send);
    }
    this.draining = false;
  }

  private async deliver(send: Send): Promise<void> {
    checkSize(send);
    const { conversation, key, text, images, files, fields } = send;
    const onProgress = (share: number) => (this.progress.value = share);
    const request = {
      path: conversation,
      header: { "Idempotency-Key": key },
      body: { ...fields, via: "web", message: text } as const,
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
      await waitToRetry(backoff(failures));
    }
  }

  private holds(send: Send): boolean {
    return this.sends.value.includes(send);
  }

  private drop(send: Send): void {
    this.sends.value = this.sends.value.filter((other) => other !== send);
    void saved.remove(send.key);
  }
}

/** A room has stored the post, and shows there that no responder could be chosen. */
const isStoredAnyway = ({ code }: Fault) => /^(JEV|FEATURE)_/.test(code);

export const outboxOf = perConversation(() => new Outbox());

export function send(conversation: Conversation, content: Content, fields?: object): void {
  outboxOf(conversation).add({ ...content, conversation, fields, key: randomKey(), at: Date.now() });
}

/** Carries on with what was unanswered when the page last closed. */
export async function resumeSending(): Promise<void> {
  const sends = await saved.all();
  for (const send of sends.sort((a, b) => a.at - b.at)) outboxOf(send.conversation).add(send);
}

/** Waits that long, or until the connection is back. */
function waitToRetry(ms: number): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      stop();
      resolve();
    };
    const timer = setTimeout(done, ms);
    const stop = on("resync", done);
  });
}

/** The server would hang up in mid upload, which looks like a broken connection and would be retried for ever. */
function checkSize({ text, images, files }: Send): void {
  const parts = [text, ...images, ...files];
  if (new Blob(parts).size + PART_HEADER * parts.length > LARGEST_SEND)
    throw new Fault("REQUEST_TOO_LARGE", t.tooLarge);
}
