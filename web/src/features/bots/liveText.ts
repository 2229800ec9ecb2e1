import { signal } from "@preact/signals";
import { connection } from "../../live/connection";
import { on } from "../../live/events";
import { bots } from "./store";

/** What each bot has written of its next message. */
export const liveText = signal<Record<string, string>>({});

function end(botId: string): void {
  if (liveText.peek()[botId]) liveText.value = { ...liveText.peek(), [botId]: "" };
}

on("delta", ({ botId, text }) => {
  liveText.value = { ...liveText.value, [botId]: (liveText.value[botId] ?? "") + text };
});

on("item", ({ kind, id, item }) => {
  if (kind === "bots" && item.direction === "incoming" && !item.card) end(id);
});

// What is written during a break is never replayed, and a text with a hole in it is worse than none.
connection.subscribe(() => (liveText.value = {}));

bots.data.subscribe((list) => list?.bots.forEach((bot) => bot.working || end(bot.id)));
