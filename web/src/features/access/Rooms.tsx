import { Users } from "lucide-preact";
import { api } from "../../api/client";
import type { RoomSummary } from "../../api/schema";
import { Group, Row } from "../../ui";
import { rooms } from "../rooms/store";
import { Revoke } from "./Revoke";
import { t } from "./text";

/** The rooms that a bot is in, and therefore reads. */
export function Rooms({ botId }: { botId: string }) {
  const joined = rooms.data.value?.rooms.filter(({ memberIds }) => memberIds.includes(botId)) ?? [];
  if (joined.length === 0) return null;

  function takeOut({ id, memberIds }: RoomSummary) {
    const body = { memberIds: memberIds.filter((member) => member !== botId), base: { memberIds } };
    return api.patch("/api/rooms/{roomId}", { path: { roomId: id }, body }).finally(rooms.reload);
  }

  return (
    <Group title={t.rooms} hint={t.roomsHint}>
      {joined.map((room) => (
        <Row key={room.id} icon={Users} title={room.name}>
          <Revoke what={room.name} onClick={() => takeOut(room)} />
        </Row>
      ))}
    </Group>
  );
}
