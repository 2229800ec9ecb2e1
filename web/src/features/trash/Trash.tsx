import { Trash2 } from "lucide-preact";
import { api, path } from "../../api/client";
import type { ListDeletedBotsResponse } from "../../api/schema";
import { shortDate } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Avatar, type Face } from "../../ui/Avatar";
import { Button } from "../../ui/Button";
import { Group, Row } from "../../ui/Pane";
import { Empty, Loaded } from "../../ui/states";
import { toast } from "../../ui/toast";
import { t } from "./text";

export function Trash() {
  const deleted = useResource<ListDeletedBotsResponse>("/api/trash/bots", { changes: ["bots"] });
  return (
    <Loaded from={deleted}>
      {({ bots }) =>
        bots.length === 0 ? (
          <Empty icon={Trash2} title={t.empty} text={t.hint} />
        ) : (
          <Group hint={t.hint}>
            {bots.map(({ id, displayName, color, expiresAt }) => (
              <Deleted
                key={id}
                face={{ name: displayName, color }}
                expiresAt={expiresAt}
                restore={() => api.post(path`/api/bots/${id}/restore`).then(deleted.reload)}
              />
            ))}
          </Group>
        )
      }
    </Loaded>
  );
}

function Deleted({ face, expiresAt, restore }: { face: Face; expiresAt?: string; restore: () => Promise<void> }) {
  return (
    <Row
      picture={<Avatar face={face} size={38} />}
      title={face.name}
      detail={expiresAt && t.keptUntil(shortDate(expiresAt))}
    >
      <Button
        small
        aria-label={t.restoreNamed(face.name)}
        onClick={() => restore().then(() => toast(t.restored(face.name)))}
      >
        {t.restore}
      </Button>
    </Row>
  );
}
