import { RotateCw, Square, X } from "lucide-preact";
import { api, path } from "../../api/client";
import { Button } from "../../ui/Button";
import { stopBot } from "./store";
import { t } from "./text";

export function StopButton({ botId }: { botId: string }) {
  return (
    <Button small icon={Square} onClick={() => stopBot(botId)}>
      {t.stop}
    </Button>
  );
}

/** A restart waits for the turn to end, which a stuck one never does. */
export function StopAndRestartButton({ botId }: { botId: string }) {
  const restart = () => api.post(path`/api/bots/${botId}/restart`).then(() => stopBot(botId));
  return (
    <Button small icon={RotateCw} onClick={restart}>
      {t.restart}
    </Button>
  );
}

export function CancelButton({ deliveryId }: { deliveryId: string }) {
  return (
    <Button small icon={X} onClick={() => api.delete(path`/api/queue/${deliveryId}`)}>
      {t.cancel}
    </Button>
  );
}
