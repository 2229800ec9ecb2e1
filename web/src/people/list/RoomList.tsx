import { useResource } from "../../live/resource";
import { Group, Loaded, Pane, Row } from "../../ui";

export function RoomList() {
  const teams = useResource("/api/teams");
  return (
    <Pane title="BellTeam">
      <Loaded from={teams}>
        {({ teams }) =>
          teams.map(({ name, rooms }) => (
            <Group title={name}>
              {rooms.map((room) => (
                <Row title={room.name} />
              ))}
            </Group>
          ))
        }
      </Loaded>
    </Pane>
  );
}
