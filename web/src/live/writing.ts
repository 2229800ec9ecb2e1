import type { Events } from "./events";

/** What a bot has written of its next message, where every part of it is known. */
export type Writing = Events["writing"];

/** A text without its beginning, or with a hole in it, can say the opposite of the whole. So it starts again as none. */
export function withDelta(before: Writing | undefined, { botId, text, part }: Events["delta"]): Writing {
  if (part === 0) return { botId, text, parts: 1 };
  return before?.parts === part ? { botId, text: before.text + text, parts: part + 1 } : { botId, text: "", parts: 0 };
}
