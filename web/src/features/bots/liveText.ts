import { signal } from "@preact/signals";
import { connection } from "../../live/connection";
import { on } from "../../live/events";
import { withDelta, type Writing } from "../../live/writing";
import { bots } from "./store";

/** What each bot has written of its next message. */
export const liveText = signal<Record<string, Writing | undefined>>({});

function end(botId: string): void {
  if (liveText.peek()[botId]) liveText.value = { ...liveText.peek(), [botId]: undefined };
}

function show(writing: Writing): void {
  liveText.value = { ...liveText.value, [writing.botId]: writing };
}

on("writing", show);
on("delta", (delta) => show(withDelta(liveText.value[delta.botId], delta)));

on("item", ({ kind, id, item }) => {
  if (kind === "bots" && item.direction === "incoming" && !item.card) end(id);
});

// A message may end during a break. The next stream begins with those that have not.
connection.subscribe(() => (liveText.value = {}));

bots.data.subscribe((list) => list?.bots.forEach((bot) => bot.working || end(bot.id)));
