import { computed } from "@preact/signals";
import { nameFor, viewer } from "../../app/viewer";
import type { Entry } from "../../features/list/entry";
import { trackUnread } from "../../features/list/unread";
import { plainPreview } from "../../features/markdown/parse";
import { teamNames } from "../../features/teams/names";
import type { Item } from "../schema";
import { faceOf, isStream, rooms } from "../store";
import { t } from "../text";

export const entries = computed(() =>
  rooms.data.value?.conversations.map((room): Entry & { teamId?: string } => {
    const { recent, status } = room;
    return {
      conversation: { kind: "rooms", id: room.id },
      teamId: room.teamId,
      face: faceOf(room),
      position: [isStream(room) && teamNames.stream, t.statuses[status]].filter(Boolean).join(" · "),
      folded: status !== "active",
      preview: recent ? preview(recent) : "",
      at: recent?.at,
      lastIncomingId: recent?.sender && !viewer.is(recent.sender.id) ? recent.id : undefined,
      lastMentionId: room.mentionId,
    };
  }),
);

trackUnread("rooms", () => entries.value);

function preview({ sender, message, files, image }: Item): string {
  const text = plainPreview(message) || files?.[0]?.name || (image ? t.image : "");
  return `${nameFor(sender?.id ?? "", sender?.name ?? "")}: ${text}`;
}
