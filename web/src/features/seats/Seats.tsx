import "./seats.css";
import { Play, Square, SquareTerminal, Trash2, Users } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { Fault } from "../../api/fault";
import type { ExtraSeat } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import {
  Badge,
  Button,
  common,
  confirmDelete,
  Empty,
  Form,
  Group,
  IconButton,
  Loaded,
  ManyField,
  ProblemAlert,
  Terminal,
  type Tone,
} from "../../ui";
import { t as profile } from "../bots/profileText";
import type { ConversationProps } from "../conversation/conversation";
import { roomById, rooms } from "../rooms/store";
import { t } from "./text";

const tones: Record<NonNullable<ExtraSeat["state"]>, Tone> = {
  starting: "warning",
  running: "good",
  stopping: "warning",
  stopped: "neutral",
  failed: "danger",
};

const isActive = ({ state }: ExtraSeat) => state === "starting" || state === "running";

const startSeat = (botId: string, roomIds: string[]) =>
  api.post("/api/bots/{botId}/seats", { path: { botId }, body: { roomIds } });

export function Seats({ conversation: { id: botId } }: ConversationProps) {
  const list = useResource("/api/bots/{botId}/seats", { path: { botId }, changes: ["bots"] });
  const joined = rooms.data.value?.rooms.filter(({ memberIds }) => memberIds.includes(botId)) ?? [];
  return (
    <Loaded from={list}>
      {({ seats }) => {
        if (seats.length + joined.length === 0) return <Empty icon={Users} title={t.noRooms} text={t.noRoomsHint} />;
        const taken = seats.filter(isActive).flatMap(({ roomIds }) => roomIds);
        const free = joined.filter(({ id }) => !taken.includes(id));
        return (
          <>
            <p class="muted">{t.about}</p>
            {seats.map((seat) => (
              <Seat key={seat.id} seat={seat} botId={botId} />
            ))}
            {free.length > 0 && (
              <NewSeat botId={botId} options={free.map(({ id, name }) => ({ value: id, label: name }))} />
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Seat({ seat, botId }: { seat: ExtraSeat; botId: string }) {
  const { id, roomIds, state = "stopped", working, reason, reasonMessage } = seat;
  const path = { botId, seatId: id };
  const [watched, setWatched] = useState(false);
  const title = roomIds.map((room) => roomById(room)?.name ?? room).join(", ");

  async function remove() {
    if (await confirmDelete(t.deleteTitle, t.deleteText))
      await api.delete("/api/bots/{botId}/seats/{seatId}", { path });
  }

  return (
    <section class="tile stack" aria-label={title}>
      <div class="tile-line">
        <h3>{title}</h3>
        <Badge tone={tones[state]}>{state === "running" && working ? t.working : t.states[state]}</Badge>
      </div>
      {reason && <ProblemAlert tone="warning" of={{ code: reason, message: reasonMessage }} />}
      <p class="muted small">
        {t.lastActive(dateAndTime(seat.activeAt))}
        <br />
        {t.folder}: <code>{seat.folder}</code>
      </p>
      {watched && isActive(seat) && <Screen {...path} />}
      {isActive(seat) && (
        <div class="tile-line">
          <Button small icon={Square} onClick={() => api.post("/api/bots/{botId}/seats/{seatId}/stop", { path })}>
            {t.stop}
          </Button>
          <IconButton
            small
            icon={SquareTerminal}
            label={t.screen}
            aria-pressed={watched}
            onClick={() => setWatched(!watched)}
          />
        </div>
      )}
      {(state === "stopped" || state === "failed") && (
        <div class="tile-line">
          <Button small icon={Play} onClick={() => startSeat(botId, roomIds)}>
            {t.startAgain}
          </Button>
          <IconButton small icon={Trash2} label={common.delete} onClick={remove} />
        </div>
      )}
    </section>
  );
}

function Screen({ botId, seatId }: { botId: string; seatId: string }) {
  const view = useResource("/api/bots/{botId}/screen", { path: { botId }, query: { seatId }, every: 2000 });
  return <Loaded from={view}>{({ screen }) => <Terminal label={t.screen} text={screen || profile.blank} />}</Loaded>;
}

function NewSeat({ botId, options }: { botId: string; options: { value: string; label: string }[] }) {
  const [ticked, setTicked] = useState<string[]>([]);
  const roomIds = ticked.filter((id) => options.some(({ value }) => value === id));

  async function start() {
    if (roomIds.length === 0) throw new Fault("NO_ROOM_CHOSEN", t.chooseRooms);
    await startSeat(botId, roomIds);
    setTicked([]);
  }

  return (
    <div class="seats">
      <Form onSubmit={start} submitLabel={t.start}>
        <Group title={t.newSeat}>
          <ManyField label={t.rooms} hint={t.roomsHint} options={options} value={roomIds} onChange={setTicked} />
        </Group>
      </Form>
    </div>
  );
}
