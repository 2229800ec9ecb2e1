import { Users } from "lucide-preact";
import { navigate } from "../../app/router";
import { address } from "../../lib/address";
import { dateAndTime } from "../../lib/time";
import { Group, Row } from "../../ui";
import { accountsRooms } from "../rooms/store";
import { t } from "./text";

/** The rooms that the owner's list leaves out, the last used first. */
export function AccountsRooms() {
  const listed = accountsRooms().data.value?.rooms;
  if (!listed?.length) return null;
  const sorted = [...listed].sort((a, b) => (b.recent?.at ?? "").localeCompare(a.recent?.at ?? ""));
  return (
    <Group title={t.ownRooms} hint={t.ownRoomsHint}>
      {sorted.map(({ id, name, recent }) => (
        <Row
          key={id}
          icon={Users}
          title={name}
          detail={recent ? dateAndTime(recent.at) : undefined}
          onClick={() => navigate(address`/rooms/${id}`)}
        />
      ))}
    </Group>
  );
}
