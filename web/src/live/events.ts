import type { Item } from "../api/schema";

/** What the server announces. */
export interface Events {
  /** A new or changed timeline item. */
  item: { kind: string; id: string; item: Item };
  /** More of the text that a bot is writing. The parts of a message count from 0. */
  delta: { botId: string; text: string; part: number };
  /** All that a bot has written of a message so far. It has no text once the message has ended. */
  writing: { botId: string; text: string; parts: number };
  /** Something should be read again. */
  changed: { kind: string; id?: string };
  /** Events may have been missed: read everything again. */
  resync: object;
}

const bus = new EventTarget();

/** Listens until the function that it returns is called. */
export function on<K extends keyof Events>(event: K, handle: (data: Events[K]) => void): () => void {
  const listener = (e: Event) => handle((e as CustomEvent<Events[K]>).detail);
  bus.addEventListener(event, listener);
  return () => bus.removeEventListener(event, listener);
}

export function announce(event: string, data: unknown = {}): void {
  bus.dispatchEvent(new CustomEvent(event, { detail: data }));
}
