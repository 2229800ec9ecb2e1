import { computed } from "@preact/signals";
import type { Item } from "../../api/schema";
import { t as bots } from "../bots/text";
import { guestNames } from "../guests/names";
import type { ListSection } from "../list/entry";
import { trackUnread } from "../list/unread";
import { plainPreview } from "../markdown/parse";
import { teamLabelOf } from "../teams/store";
import { roomFace, rooms, statusOf } from "./store";
import { t } from "./text";

const entries = computed(() =>
  rooms.data.value?.rooms.map((room) => ({
    conversation: { kind: "rooms" as const, id: room.id },
    face: roomFace(room),
    position: [teamLabelOf(room.id), statusOf(room)].filter(Boolean).join(" · "),
    folded: room.status === "archived",
    presence: room.workingIds.length > 0 ? ("working" as const) : undefined,
    preview: room.recent ? preview(room.recent) : "",
    at: room.recent?.at,
    lastIncomingId: room.lastIncomingId,
    openCards: room.openCards,
  })),
);

trackUnread("rooms", () => entries.value);

function preview({ sender, schedule, message, image, card }: Item): string {
  if (card?.kind === "guest_request") return `${card.reason}: ${guestNames.fromOutside}`;
  const text = plainPreview(message) || (image ? bots.image : "");
  return sender?.id === "user"
    ? bots.ownPreview(text)
    : `${schedule?.hook ? schedule.name : schedule ? t.schedule : sender?.name}: ${text}`;
}

export const roomList: ListSection = {
  title: () => t.rooms,
  source: rooms,
  entries,
  create: { href: "/new/room", label: () => t.newRoom },
  hint: () => t.noRooms,
};
