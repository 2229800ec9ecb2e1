import { api } from "../../api/client";
import { Alert, Button } from "../../ui";
import { rooms } from "./store";
import { t } from "./text";

/** What an archived room has in place of its text box. */
export function Archived({ roomId }: { roomId: string }) {
  const reopen = () =>
    api.patch("/api/rooms/{roomId}", { path: { roomId }, body: { status: "active" } }).then(rooms.reload);
  const button = (
    <Button small onClick={reopen}>
      {t.reopen}
    </Button>
  );
  return (
    <div class="composer">
      <Alert tone="warning" action={button}>
        {t.archived}
      </Alert>
    </div>
  );
}
