import { effect, signal } from "@preact/signals";
import { token } from "../api/credential";
import { pageVisible } from "../lib/viewport";
import { announce } from "./events";
import { openStream, type Stream, type StreamMessage, type StreamState } from "./stream";

export const connection = signal<StreamState>("connecting");

const POLL_EVERY = 2_000;

/** Feeds the server's events to this page, for as long as it is open. */
export function connect(): void {
  const wake = "SharedWorker" in window ? shareStream() : ownStream();
  addEventListener("online", wake);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    // A phone freezes a page in the background, and its stream may have died unnoticed.
    wake();
    announce("resync");
  });
  effect(() => {
    if (connection.value !== "polling" || !pageVisible.value) return;
    const timer = setInterval(() => announce("resync"), POLL_EVERY);
    return () => clearInterval(timer);
  });
}

function receive(message: StreamMessage): void {
  if ("event" in message) return announce(message.event, message.data);
  connection.value = message.state;
  if (message.state === "live" || message.state === "polling") announce("resync");
}

function shareStream(): () => void {
  const worker = new SharedWorker(new URL("./worker.ts", import.meta.url), { name: token });
  let wake = () => worker.port.postMessage("wake");
  worker.onerror = () => (wake = ownStream());
  worker.port.onmessage = ({ data }: MessageEvent<StreamMessage>) => receive(data);
  worker.port.postMessage("join");
  addEventListener("pagehide", () => worker.port.postMessage("leave"));
  addEventListener("pageshow", ({ persisted }) => persisted && worker.port.postMessage("join"));
  return () => wake();
}

/** Without a shared worker, only the tabs in view hold a connection. */
function ownStream(): () => void {
  let stream: Stream | undefined;
  effect(() => {
    if (!pageVisible.value) return;
    stream = openStream(receive);
    return () => stream?.close();
  });
  return () => stream?.wake();
}
