import { effect, signal, type ReadonlySignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { stored } from "../../lib/stored";
import { pageVisible } from "../../lib/viewport";
import { conversationUrl, isOpen, type Conversation } from "../conversation/conversation";
import type { Timeline, TimelineItem } from "../conversation/timeline";
import type { Entry } from "./entry";

/**
 * For each conversation, the newest ids that this device has seen. It keeps several because the list and the
 * timeline learn of an item at different moments, and the owner may leave in between.
 */
const seen = stored<Record<string, string[]>>("seen", {});
const KEPT = 12;

/** The kinds of conversation that this device has listed before. */
const known = stored<string[]>("known", []);

export const isUnread = ({ conversation, lastIncomingId }: Entry) =>
  !!lastIncomingId && !inView(conversation) && !seen.value[conversationUrl(conversation)]?.includes(lastIncomingId);

/** For each conversation, the newest mention that this device has seen. Later posts do not push it out. */
const seenMentions = stored<Record<string, string>>("seenMentions", {});

export const isMentioned = ({ conversation, lastMentionId }: Entry) =>
  !!lastMentionId && seenMentions.value[conversationUrl(conversation)] !== lastMentionId;

export const needsOwner = (entry: Entry) => isUnread(entry) || !!entry.openCards;

/** The address of the conversation whose newest items are on the screen. Being open is not enough. */
const showing = signal<string>();

const inView = (conversation: Conversation) =>
  pageVisible.value && isOpen(conversation) && showing.value === conversationUrl(conversation);

function markSeen(conversation: Conversation, ids: string[]): void {
  const key = conversationUrl(conversation);
  const before = seen.peek()[key] ?? [];
  const fresh = ids.filter((id) => !before.includes(id));
  if (fresh.length > 0) seen.value = { ...seen.peek(), [key]: [...before, ...fresh].slice(-KEPT) };
}

/** Keeps the marks of one kind of conversation in step with its list. A device new to it starts with none unread. */
export function trackUnread(kind: Conversation["kind"], entries: () => Entry[] | undefined): void {
  effect(() => {
    const listed = entries();
    if (!listed) return;
    const first = !known.peek().includes(kind);
    if (first) known.value = [...known.peek(), kind];
    for (const entry of listed) {
      const { conversation, lastIncomingId, lastMentionId = "" } = entry;
      const key = conversationUrl(conversation);
      if (isMentioned(entry) && (first || inView(conversation) || seen.value[key]?.includes(lastMentionId)))
        seenMentions.value = { ...seenMentions.peek(), [key]: lastMentionId };
      // Reading `seen` runs this again when the timeline's ids have pushed the list's out.
      const marked = lastIncomingId && seen.value[key]?.includes(lastIncomingId);
      if (lastIncomingId && !marked && (first || inView(conversation))) markSeen(conversation, [lastIncomingId]);
    }
  });
}

/**
 * Marks the open conversation as read once its newest items have been shown, and from then on. One that opens at an
 * older item, as from a search, keeps its mark until the owner has come down to its end.
 */
export function useMarkRead<T extends TimelineItem>(
  conversation: Conversation,
  timeline: Timeline<T>,
  atEnd: ReadonlySignal<boolean>,
): void {
  const newest = timeline.items.value?.slice(-3).map(({ id }) => id);
  const visible = pageVisible.value;
  const reachedEnd = useRef<Timeline<T>>(null);
  useLayoutEffect(() => {
    if (!newest) return;
    return effect(() => {
      if (!timeline.linkedId || (atEnd.value && !timeline.hasNewer.value)) reachedEnd.current = timeline;
      if (reachedEnd.current !== timeline) return;
      showing.value = conversationUrl(conversation);
      if (visible) markSeen(conversation, newest);
    });
  }, [timeline, !newest, newest?.at(-1), visible]);
  useLayoutEffect(() => () => void (showing.value = undefined), [timeline]);
}
