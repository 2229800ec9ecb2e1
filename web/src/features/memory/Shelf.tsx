import { Brain, SearchX } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { MemoryScope } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Button } from "../../ui/Button";
import { Group } from "../../ui/Pane";
import { Empty, Loaded } from "../../ui/states";
import { t } from "./text";

const PAGE_SIZE = 20;

/** Where a bot's memories or notes are in the API. */
export interface Place {
  url: string;
  scope: MemoryScope;
}

/** The best matches of a query, or without one everything, a page at a time. */
export function Shelf<T>(props: Place & { query: string; children: (item: T) => ComponentChildren }) {
  const { url, scope, query, children } = props;
  const [offset, setOffset] = useState(0);
  const page = useResource<{ items: T[]; hasMore?: boolean }>(
    query ? `${url}?${new URLSearchParams({ scope, query })}` : `${url}/entries?scope=${scope}&offset=${offset}`,
    { changes: ["memory"] },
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
