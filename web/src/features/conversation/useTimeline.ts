import { useLayoutEffect, useMemo } from "preact/hooks";
import { api } from "../../api/client";
import type { Item } from "../../api/schema";
import { on, type Events } from "../../live/events";
import { keepFresh } from "../../live/resource";
import { conversationUrl, linkedMessageId, type Conversation } from "./conversation";
import { Timeline, type PageQuery } from "./timeline";

/** A conversation's timeline, kept current while the component is shown. */
export function useTimeline(conversation: Conversation, unsettled: (item: Item) => boolean) {
  const timeline = useMemo(() => {
    const fetchPage = (query: PageQuery) => api.get("/api/{kind}/{id}/messages", { path: conversation, query });
    return new Timeline(fetchPage, unsettled, linkedMessageId());
  }, [conversationUrl(conversation)]);

  const acceptOwn = ({ kind, id, item }: Events["item"]) =>
    kind === conversation.kind && id === conversation.id && timeline.accept(item);
  useLayoutEffect(() => on("item", acceptOwn), [timeline]);
  useLayoutEffect(() => keepFresh({ fault: timeline.fault, reload: timeline.sync }), [timeline]);

  return timeline;
}
