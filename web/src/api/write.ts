// A write is done once, or the owner is told that it may not have been done, whatever the network does.
import { backoff, sleep } from "../lib/async";
import { randomKey } from "../lib/browser";
import { probe } from "../live/stream";
import { asFault, Fault, isTemporary } from "./fault";
import type { CallOptions } from "./routes";

/** How long the first attempt may be silent. A connection can die without closing. */
const PATIENCE = 10_000;
const ATTEMPTS = 5;
/** Bytes a millisecond. A file that is the whole body reports no progress, so it gets the time that this speed needs. */
const SLOWEST_UPLOAD = 20;

/** Makes one attempt. The server does all that have the same key once. */
type Attempt = (options: CallOptions & { key: string }) => Promise<unknown>;

/** The writes that got no answer. When the owner makes one of them again, it goes under its old key. */
let unanswered: { url: string; content: string; key: string }[] = [];

export async function write(method: string, url: string, options: CallOptions, attempt: Attempt): Promise<unknown> {
  if (options.key) return persist({ ...options, key: options.key }, attempt);

  const { query, body } = options;
  const content = JSON.stringify([method, query, body instanceof File ? [body.size, body.lastModified] : body]);
  const key = unanswered.find((earlier) => earlier.url === url && earlier.content === content)?.key ?? randomKey();
  // After a pause and a resume, the next pause is a new one, though it looks like the first.
  unanswered = unanswered.filter((earlier) => !url.startsWith(earlier.url) && !earlier.url.startsWith(url));
  try {
    return await persist({ ...options, key }, attempt);
  } catch (error) {
    if (!options.signal?.aborted && leavesOpen(asFault(error))) unanswered.push({ url, content, key });
    throw error;
  }
}

/** Whether a write that failed so may have been done nevertheless, by this attempt or an earlier one. */
export const leavesOpen = (fault: Fault) => isTemporary(fault) || fault.status === 401;

/** Tries again for as long as the server itself is there: then it is slow, or only one connection was bad. */
async function persist(options: CallOptions & { key: string }, attempt: Attempt): Promise<unknown> {
  for (let failures = 0; ; failures++) {
    try {
      return await attemptWithin((options.patience ?? PATIENCE) * 2 ** failures, options, attempt);
    } catch (error) {
      if (asFault(error).code !== "UNREACHABLE" || options.signal?.aborted) throw error;
    }
    if (failures + 1 === ATTEMPTS || (await probe()) !== "up") throw new Fault("UNANSWERED");
    await sleep(backoff(failures));
  }
}

/** Breaks an attempt off once it has been silent for so long. */
async function attemptWithin(patience: number, options: CallOptions & { key: string }, attempt: Attempt) {
  const { body, attachments, signal } = options;
  const silence = new AbortController();
  const breakOff = () => silence.abort();
  let timer = setTimeout(breakOff, patience + (body instanceof Blob ? body.size / SLOWEST_UPLOAD : 0));
  function onProgress(share: number) {
    clearTimeout(timer);
    // The answer may wait for a CLI to start, and asking again would mean the whole upload again.
    timer = setTimeout(breakOff, share < 1 ? patience : 6 * patience);
    attachments?.onProgress(share);
  }
  signal?.addEventListener("abort", breakOff);
  if (signal?.aborted) breakOff();
  try {
    return await attempt({
      ...options,
      signal: silence.signal,
      attachments: attachments && { ...attachments, onProgress },
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", breakOff);
  }
}
