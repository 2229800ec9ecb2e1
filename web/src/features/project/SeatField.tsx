import { useResource } from "../../live/resource";
import { SelectField, type Bound } from "../../ui";
import { roomById } from "../rooms/store";
import { t } from "./text";

/** Chooses whose worktree is shown, where a bot has several. The main seat is "". */
export function SeatField({ botId, ...bound }: Bound & { botId: string }) {
  const path = { botId };
  const bot = useResource("/api/bots/{botId}", { path, query: { avatar: "omit" } }).data.value?.bot;
  const seats = useResource("/api/bots/{botId}/seats", { path }).data.value?.seats;
  if (!bot?.worktree || !seats?.length) return null;
  const extra = seats.map(({ id, roomIds }) => ({
    value: id,
    label: roomIds.map((room) => roomById(room)?.name ?? room).join(", "),
  }));
  return <SelectField label={t.seat} options={[{ value: "", label: t.mainSeat }, ...extra]} {...bound} />;
}
