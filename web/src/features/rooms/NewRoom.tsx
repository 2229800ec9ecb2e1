import { api, path } from "../../api/client";
import type { CreateRoomResponse } from "../../api/schema";
import { navigate } from "../../app/router";
import { BackButton, Pane } from "../../ui/Pane";
import { t as profile } from "./profileText";
import { RoomForm, type RoomFields } from "./RoomForm";
import { rooms } from "./store";
import { t } from "./text";

const blank: RoomFields = {
  name: "",
  purpose: "",
  avatar: "",
  memberIds: [],
  representativeId: "",
  listeners: "catch-up",
};

async function create(edits: Partial<RoomFields>) {
  const { room } = await api.post<CreateRoomResponse>("/api/rooms", { ...blank, ...edits });
  await rooms.reload();
  navigate(path`/rooms/${room?.id ?? ""}`, { replace: true });
}

export function NewRoom() {
  return (
    <Pane title={t.newRoom} lead={<BackButton to="/" phoneOnly />}>
      <RoomForm saved={blank} onSubmit={create} submitLabel={profile.create} />
    </Pane>
  );
}
