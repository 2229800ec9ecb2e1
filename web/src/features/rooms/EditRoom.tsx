import { api } from "../../api/client";
import { goUp } from "../../app/router";
import { common, Loading, saveMerging, toast } from "../../ui";
import { detailsUrl } from "../details/DetailsButton";
import type { ConversationProps } from "../conversation/conversation";
import { isStream } from "../teams/store";
import { RoomForm, type RoomFields } from "./RoomForm";
import { roomById, roomFace, rooms } from "./store";

export function EditRoom({ conversation }: ConversationProps) {
  const room = roomById(conversation.id);
  if (!room) return <Loading />;

  async function save(edits: Partial<RoomFields>, base: object) {
    const path = { roomId: conversation.id };
    await saveMerging((overrule) => api.patch("/api/rooms/{roomId}", { path, body: { ...edits, base, overrule } }));
    await rooms.reload();
    toast(common.saved);
    goUp(detailsUrl(conversation));
  }

  const saved = { ...room, avatar: roomFace(room).src ?? "", representativeId: room.representativeId ?? "" };
  return <RoomForm saved={saved} onSubmit={save} peopleOnly={isStream(room.id)} />;
}
