import { api } from "../../api/client";
import { navigate } from "../../app/router";
import { address } from "../../lib/address";
import { BackButton, Pane } from "../../ui";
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
  const { room } = await api.post("/api/rooms", { body: { ...blank, ...edits } });
  await rooms.reload();
  navigate(address`/rooms/${room?.id ?? ""}`, { replace: true });
}

export function NewRoom() {
  return (
    <Pane title={t.newRoom} lead={<BackButton to="/" phoneOnly />}>
      <RoomForm saved={blank} onSubmit={create} submitLabel={profile.create} />
    </Pane>
  );
}
