// One stream for all tabs: a browser allows six HTTP/1.1 connections to a host, so six streams would starve the rest.
import { openStream, type StreamMessage } from "./stream";

const tabs = new Set<MessagePort>();
let lastState: StreamMessage = { state: "connecting" };

const stream = openStream((message) => {
  if ("state" in message) lastState = message;
  for (const tab of tabs) tab.postMessage(message);
});

addEventListener("connect", (event) => {
  for (const tab of (event as MessageEvent).ports) {
    tab.onmessage = ({ data }: MessageEvent<"join" | "wake" | "leave">) => {
      if (data === "leave") return tabs.delete(tab);
      if (data === "join") tab.postMessage(lastState);
      tabs.add(tab);
      stream.wake();
    };
  }
});
