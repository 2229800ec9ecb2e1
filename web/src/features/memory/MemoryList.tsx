import { Brain, SearchX } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Knowledge, Memory, MemoryScope } from "../../api/schema";
import { useResource, type Resource } from "../../live/resource";
import { Button, Empty, Group, Loaded } from "../../ui";
import { t } from "./text";

const PAGE_SIZE = 20;

interface Props {
  botId: string;
  shown: "memory" | "knowledge";
  scope: MemoryScope;
  query: string;
  children: (item: Memory | Knowledge) => ComponentChildren;
}

/** The best matches of a query, or without one everything, a page at a time. */
export function MemoryList({ botId, shown, scope, query, children }: Props) {
  const [offset, setOffset] = useState(0);
  const route = `/api/bots/{botId}/${shown}` as const;
  const page: Resource<{ items: (Memory | Knowledge)[]; hasMore?: boolean }> = useResource(
    query ? route : `${route}/entries`,
    {
      path: { botId },
      query: query ? { scope, query } : { scope, offset },
      changes: ["memory"],
    },
  );
  return (
    <Loaded from={page}>
      {({ items, hasMore }) => (
        <>
          {items.length > 0 ? (
            <Group>{items.map(children)}</Group>
          ) : query ? (
            <Empty icon={SearchX} title={t.noMatch} text={t.noMatchHint} />
          ) : (
            <Empty icon={Brain} title={t.empty} text={t.emptyHint} />
          )}
          <div class="cluster">
            {offset > 0 && <Button onClick={() => setOffset(offset - PAGE_SIZE)}>{t.newer}</Button>}
            {hasMore && <Button onClick={() => setOffset(offset + PAGE_SIZE)}>{t.older}</Button>}
          </div>
        </>
      )}
    </Loaded>
  );
}
