import { useState } from "preact/hooks";
import type { SurfaceItem } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Badge, Button, Group, InfoDialog, Loaded, Row } from "../../ui";
import { nameOf, type Board } from "./board";
import { Author } from "./items";
import { t } from "./text";

interface Props {
  board: Board;
  onClose: (restoredKey?: string) => void;
}

export function ItemVersions({ board, item, onClose }: Props & { item: SurfaceItem }) {
  const { key } = item;
  const [before, setBefore] = useState(0);
  const path = { ...board.path, key };
  const list = useResource("/api/rooms/{roomId}/surface/{key}/versions", { path, query: { before } });
  async function restore(cursor: number) {
    await board.write({ key, restore: cursor });
    onClose(key);
  }
  return (
    <InfoDialog title={t.historyOf(nameOf(item))} onClose={() => onClose()}>
      <Loaded from={list}>
        {({ versions, more }) => (
          <Group>
            {versions.map(({ item: { cursor, at, title, body, blob }, by, removed }, i) => (
              <Row
                title={<Author by={by} />}
                detail={
                  <>
                    {dateAndTime(at)}
                    {!removed && <span class="surface-excerpt">{body ?? blob?.name ?? title}</span>}
                  </>
                }
              >
                {removed || (i === 0 && before === 0) ? (
                  <Badge>{removed ? t.wasRemoved : t.current}</Badge>
                ) : (
                  <Button small onClick={() => restore(cursor)}>
                    {t.restore}
                  </Button>
                )}
              </Row>
            ))}
            {more && <Row title={t.older} onClick={() => setBefore(versions.at(-1)?.item.cursor ?? 0)} />}
          </Group>
        )}
      </Loaded>
    </InfoDialog>
  );
}

export function Removed({ board, onClose }: Props) {
  const [item, setItem] = useState<SurfaceItem>();
  if (item) return <ItemVersions {...{ board, item, onClose }} />;
  const removed = [...(board.data.value?.values() ?? [])].filter((version) => version.removed);
  return (
    <InfoDialog title={t.removed} onClose={() => onClose()}>
      {removed.length === 0 ? (
        <p class="muted">{t.noneRemoved}</p>
      ) : (
        <Group>
          {removed
            .sort((a, b) => b.item.cursor - a.item.cursor)
            .map(({ item }) => (
              <Row title={nameOf(item)} detail={dateAndTime(item.at)} onClick={() => setItem(item)} />
            ))}
        </Group>
      )}
    </InfoDialog>
  );
}
