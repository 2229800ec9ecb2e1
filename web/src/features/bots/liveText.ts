import { signal } from "@preact/signals";
import { connection } from "../../live/connection";
import { on } from "../../live/events";
import { bots } from "./store";

/** What each bot has written of its next message, where this page has seen every part of it. */
export const liveText = signal<Record<string, { text: string; parts: number } | undefined>>({});

function end(botId: string): void {
  if (liveText.peek()[botId]) liveText.value = { ...liveText.peek(), [botId]: undefined };
}

// A text without its beginning, or with a hole in it, can say the opposite of the whole, and so is worse than none.
on("delta", ({ botId, text, part }) => {
  const before = part === 0 ? { text: "", parts: 0 } : liveText.value[botId];
  if (before?.parts !== part) return end(botId);
  liveText.value = { ...liveText.value, [botId]: { text: before.text + text, parts: part + 1 } };
});

on("item", ({ kind, id, item }) => {
  if (kind === "bots" && item.direction === "incoming" && !item.card) end(id);
});

// What is written during a break is never replayed.
connection.subscribe(() => (liveText.value = {}));

bots.data.subscribe((list) => list?.bots.forEach((bot) => bot.working || end(bot.id)));
