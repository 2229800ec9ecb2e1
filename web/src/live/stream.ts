// Keeps the server's event stream open. This file runs in a shared worker, or in the page where there is none.
import { authorization } from "../api/credential";
import { backoff } from "../lib/async";
import { readEvents } from "./source";

export type StreamState = "connecting" | "live" | "reconnecting" | "polling" | "signedOut";

export type StreamMessage = { state: StreamState } | { event: string; data: unknown };

export interface Stream {
  /** Cuts short the wait before the next attempt. */
  wake(): void;
  close(): void;
}

// The server speaks as soon as a stream opens, and pings every 15 s.
const FIRST_EVENT_WITHIN = 5_000;
const NEXT_EVENT_WITHIN = 35_000;
const RETRY_WHILE_POLLING = 30_000;
const FAILURES_BEFORE_POLLING = 4;

export function openStream(emit: (message: StreamMessage) => void): Stream {
  let source: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let state: StreamState | undefined;
  let failures = 0;
  let waiting = false;
  let closed = false;

  const enter = (next: StreamState) => {
    if (next !== state) emit({ state: (state = next) });
  };
  const after = (ms: number, action: () => void) => {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  };

  function listen() {
    waiting = false;
    source = new AbortController();
    const { signal } = source;
    const ended = () => void (signal.aborted || recover("broken"));
    after(FIRST_EVENT_WITHIN, () => void recover("silent"));
    readEvents(signal, (event, data) => {
      after(NEXT_EVENT_WITHIN, () => void recover("silent"));
      failures = 0;
      enter("live");
      emit({ event, data: JSON.parse(data || "{}") });
    }).then(ended, ended);
  }

  async function recover(cause: "broken" | "silent") {
    clearTimeout(timer);
    source?.abort();
    failures++;
    if (state === "live") enter("reconnecting");
    const server = await probe();
    if (closed) return;
    // Where plain requests pass and the stream does not, something on the way buffers or refuses it.
    const blocked =
      server === "up" && (cause === "silent" || state === "polling" || failures > FAILURES_BEFORE_POLLING);
    if (server === "down") failures = Math.min(failures, FAILURES_BEFORE_POLLING - 1);
    enter(server === "signedOut" ? "signedOut" : blocked ? "polling" : "reconnecting");
    waiting = true;
    after(blocked ? RETRY_WHILE_POLLING : backoff(failures), listen);
  }

  listen();
  return {
    wake: () => void (waiting && listen()),
    close() {
      closed = true;
      waiting = false;
      clearTimeout(timer);
      source?.abort();
    },
  };
}

/** Whether a plain request gets through to the server. */
export async function probe(): Promise<"up" | "down" | "signedOut"> {
  try {
    const response = await fetch("/api/session", {
      headers: authorization(),
      redirect: "manual",
      signal: AbortSignal.timeout(10_000),
    });
    if (response.type === "opaqueredirect" || response.status === 401) return "signedOut";
    if (!response.ok) return "down";
    const { authenticated } = (await response.json()) as { authenticated: boolean };
    return authenticated ? "up" : "signedOut";
  } catch {
    return "down";
  }
}
