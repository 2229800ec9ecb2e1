import { Trash2, Users } from "lucide-preact";
import { api } from "../../api/client";
import type { ListDeletedBotsResponse, ListDeletedRoomsResponse } from "../../api/schema";
import { shortDate } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Avatar, Button, Empty, Group, Loaded, Row, toast, type Face } from "../../ui";
import { t } from "./text";

export function Trash() {
  const bots = useResource("/api/trash/bots", { changes: ["bots"] });
  const rooms = useResource("/api/trash/rooms", { changes: ["rooms"] });
  const rows = (deleted: ListDeletedBotsResponse & ListDeletedRoomsResponse) =>
    deleted.bots.length + deleted.rooms.length === 0 ? (
      <Empty icon={Trash2} title={t.empty} text={t.hint} />
    ) : (
      <Group hint={t.hint}>
        {deleted.bots.map(({ id, displayName, color, expiresAt }) => (
          <Deleted
            key={id}
            face={{ name: displayName, color }}
            expiresAt={expiresAt}
            restore={() => api.post("/api/bots/{botId}/restore", { path: { botId: id } }).then(bots.reload)}
          />
        ))}
        {deleted.rooms.map(({ id, name, expiresAt }) => (
          <Deleted
            key={id}
            face={{ name, icon: Users, color: "brass" }}
            expiresAt={expiresAt}
            restore={() => api.post("/api/rooms/{roomId}/restore", { path: { roomId: id } }).then(rooms.reload)}
          />
        ))}
      </Group>
    );
  return <Loaded from={bots}>{(some) => <Loaded from={rooms}>{(more) => rows({ ...some, ...more })}</Loaded>}</Loaded>;
}

function Deleted({ face, expiresAt, restore }: { face: Face; expiresAt?: string; restore: () => Promise<void> }) {
  return (
    <Row
      picture={<Avatar face={face} size={38} />}
      title={face.name}
      detail={expiresAt && t.keptUntil(shortDate(expiresAt))}
    >
      <Button
        small
        aria-label={t.restoreNamed(face.name)}
        onClick={() => restore().then(() => toast(t.restored(face.name)))}
      >
        {t.restore}
      </Button>
    </Row>
  );
}
