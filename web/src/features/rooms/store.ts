import { CalendarClock, Globe, Users } from "lucide-preact";
import type { Identity, RoomSummary } from "../../api/schema";
import { address } from "../../lib/address";
import { resource } from "../../live/resource";
import { avatarSrc, type Face } from "../../ui";
import { botById, faceOf } from "../bots/store";
import { isGuest } from "../guests/names";
import { t } from "./text";

export const rooms = resource("/api/rooms", { query: { avatar: "omit" }, changes: ["rooms"] });

export const roomById = (id: string) => rooms.data.value?.rooms.find((room) => room.id === id);

export const roomFace = ({ id, name, avatarVersion }: RoomSummary): Face => ({
  name,
  icon: Users,
  color: "brass",
  src: avatarSrc(address`/api/rooms/${id}`, avatarVersion),
});

/** The status in words, unless the room is simply active. */
export const statusOf = ({ status }: RoomSummary) =>
  status === "active" ? undefined : t.statuses[status as keyof typeof t.statuses];

/** The members that the list of bots has. */
export const membersOf = (room?: RoomSummary) => room?.memberIds.flatMap((id) => botById(id) ?? []) ?? [];

/** The sender's picture as it is now, under the name that it had then. */
export function senderFace({ id, name }: Pick<Identity, "id" | "name">): Face {
  const bot = botById(id);
  return bot
    ? { ...faceOf(bot), name }
    : { name, icon: id === "scheduler" ? CalendarClock : isGuest(id) ? Globe : undefined };
}
