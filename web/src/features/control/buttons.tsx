import { RotateCw, Square, X } from "lucide-preact";
import { api, path } from "../../api/client";
import { Button } from "../../ui/Button";
import { t } from "./text";

/** One seat of a bot, by its id or by a room in which it works. With neither, all of them. */
interface Seats {
  botId: string;
  seatId?: string;
  roomId?: string;
}

const stop = ({ botId, seatId = "", roomId = "" }: Seats) =>
  api.post(path`/api/bots/${botId}/stop?seatId=${seatId}&roomId=${roomId}`);

export function StopButton(seats: Seats) {
  return (
    <Button small icon={Square} onClick={() => stop(seats)}>
      {t.stop}
    </Button>
  );
}

/** A restart waits for the turn to end, which a stuck one never does. */
export function StopAndRestartButton({ botId, seatId }: { botId: string; seatId: string }) {
  const restart = () => api.post(path`/api/bots/${botId}/restart?seatId=${seatId}`).then(() => stop({ botId, seatId }));
  return (
    <Button small icon={RotateCw} onClick={restart}>
      {t.restart}
    </Button>
  );
}

export function CancelButton({ deliveryId }: { deliveryId: string }) {
  return <Cancel onClick={() => api.delete(path`/api/queue/${deliveryId}`)} />;
}

export function CancelRunButton({ scheduleUrl, runId }: { scheduleUrl: string; runId: string }) {
  return <Cancel onClick={() => api.post(scheduleUrl + path`/runs/${runId}/cancel`)} />;
}

function Cancel({ onClick }: { onClick: () => Promise<unknown> }) {
  return (
    <Button small icon={X} onClick={onClick}>
      {t.cancel}
    </Button>
  );
}
