import { api } from "../../api/client";
import { goUp } from "../../app/router";
import { common, Loading, toast } from "../../ui";
import { detailsUrl } from "../details/DetailsButton";
import type { ConversationProps } from "../conversation/conversation";
import { isStream } from "../teams/store";
import { RoomForm, type RoomFields } from "./RoomForm";
import { roomById, roomFace, rooms } from "./store";

export function EditRoom({ conversation }: ConversationProps) {
  const room = roomById(conversation.id);
  if (!room) return <Loading />;

  async function save(edits: Partial<RoomFields>) {
    await api.patch("/api/rooms/{roomId}", { path: { roomId: conversation.id }, body: edits });
    await rooms.reload();
    toast(common.saved);
    goUp(detailsUrl(conversation));
  }

  const saved = { ...room, avatar: roomFace(room).src ?? "", representativeId: room.representativeId ?? "" };
  return <RoomForm saved={saved} onSubmit={save} peopleOnly={isStream(room.id)} />;
}
