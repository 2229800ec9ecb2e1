// One stream for all tabs: a browser allows six HTTP/1.1 connections to a host, so six streams would starve the rest.
import type { Events } from "./events";
import { openStream, type StreamMessage } from "./stream";
import { withDelta, type Writing } from "./writing";

const tabs = new Set<MessagePort>();
let lastState: StreamMessage = { state: "connecting" };
/** By bot, for a tab that joins in the middle of a message. */
const writings = new Map<string, Writing>();

function remember(message: StreamMessage): void {
  if ("state" in message) {
    lastState = message;
    writings.clear();
  } else if (message.event === "writing") {
    const writing = message.data as Writing;
    writings.set(writing.botId, writing);
  } else if (message.event === "delta") {
    const delta = message.data as Events["delta"];
    writings.set(delta.botId, withDelta(writings.get(delta.botId), delta));
  }
}

function greet(tab: MessagePort): void {
  tab.postMessage(lastState);
  for (const data of writings.values()) tab.postMessage({ event: "writing", data });
}

const stream = openStream((message) => {
  remember(message);
  for (const tab of tabs) tab.postMessage(message);
});

addEventListener("connect", (event) => {
  for (const tab of (event as MessageEvent).ports) {
    tab.onmessage = ({ data }: MessageEvent<"join" | "wake" | "leave">) => {
      if (data === "leave") return tabs.delete(tab);
      if (data === "join") greet(tab);
      tabs.add(tab);
      stream.wake();
    };
  }
});
