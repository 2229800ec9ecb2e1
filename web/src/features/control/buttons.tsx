import { RotateCw, Square, X } from "lucide-preact";
import { api } from "../../api/client";
import { Button } from "../../ui";
import type { SchedulePath } from "../conversation/conversation";
import { t } from "./text";

/** One seat of a bot, by its id or by a room in which it works. With neither, all of them. */
interface Seats {
  botId: string;
  seatId?: string;
  roomId?: string;
}

const stop = ({ botId, seatId, roomId }: Seats) =>
  api.post("/api/bots/{botId}/stop", { path: { botId }, query: { seatId, roomId } });

export function StopButton(seats: Seats) {
  return (
    <Button small icon={Square} onClick={() => stop(seats)}>
      {t.stop}
    </Button>
  );
}

/** A restart waits for the turn to end, which a stuck one never does. */
export function StopAndRestartButton({ botId, seatId }: { botId: string; seatId: string }) {
  async function restart() {
    await api.post("/api/bots/{botId}/restart", { path: { botId }, query: { seatId } });
    await stop({ botId, seatId });
  }
  return (
    <Button small icon={RotateCw} onClick={restart}>
      {t.restart}
    </Button>
  );
}

export function CancelButton({ deliveryId }: { deliveryId: string }) {
  return <Cancel onClick={() => api.delete("/api/queue/{deliveryId}", { path: { deliveryId } })} />;
}

export function CancelRunButton(path: SchedulePath & { runId: string }) {
  return <Cancel onClick={() => api.post("/api/{kind}/{id}/schedules/{scheduleId}/runs/{runId}/cancel", { path })} />;
}

function Cancel({ onClick }: { onClick: () => Promise<unknown> }) {
  return (
    <Button small icon={X} onClick={onClick}>
      {t.cancel}
    </Button>
  );
}
