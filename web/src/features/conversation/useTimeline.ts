import { useLayoutEffect, useMemo } from "preact/hooks";
import { api } from "../../api/client";
import type { Item } from "../../api/schema";
import { on } from "../../live/events";
import { retryWhileTemporary } from "../../live/resource";
import { conversationUrl, linkedMessageId, type Conversation } from "./conversation";
import { Timeline, type PageQuery } from "./timeline";

/** A conversation's timeline, kept current while the component is shown. */
export function useTimeline(conversation: Conversation, unsettled: (item: Item) => boolean) {
  const timeline = useMemo(() => {
    const fetchPage = (query: PageQuery) => api.get("/api/{kind}/{id}/messages", { path: conversation, query });
    return new Timeline(fetchPage, unsettled, linkedMessageId());
  }, [conversationUrl(conversation)]);

  useLayoutEffect(() => {
    const stops = [
      retryWhileTemporary(timeline.fault, timeline.sync),
      on("resync", () => void timeline.sync()),
      on("item", ({ kind, id, item }) => {
        if (kind === conversation.kind && id === conversation.id) timeline.accept(item);
      }),
    ];
    void timeline.sync();
    return () => stops.forEach((stop) => stop());
  }, [timeline]);

  return timeline;
}
