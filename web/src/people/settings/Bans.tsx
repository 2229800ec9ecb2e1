import { Ban as BanIcon } from "lucide-preact";
import { api } from "../../api/client";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { BackButton, Button, Empty, Group, Loaded, Pane, Row } from "../../ui";
import type { Ban } from "../schema";
import { t } from "./text";

/** The bans that hold in all of the rooms that the account has opened. */
export function BansScreen() {
  const found = useResource("/account/bans", { changes: ["guests"] });
  const lift = (id: string) => api.delete("/account/bans/{ban_id}", { path: { ban_id: id } }).then(found.reload);
  return (
    <Pane title={t.bans} lead={<BackButton to="/settings" />}>
      <Loaded from={found}>
        {({ bans }) =>
          bans.length > 0 ? (
            <BanRows title={t.bannedEverywhere} bans={bans} lift={lift} />
          ) : (
            <Empty icon={BanIcon} title={t.noBans} text={t.noBansHint} />
          )
        }
      </Loaded>
    </Pane>
  );
}

export function BanRows({ title, bans, lift }: { title: string; bans: Ban[]; lift: (id: string) => Promise<void> }) {
  return (
    <Group title={title}>
      {bans.map(({ ban_id: id, label, at }) => (
        <Row key={id} icon={BanIcon} title={label} detail={dateAndTime(at)}>
          <Button small aria-label={`${t.lift}: ${label}`} onClick={() => lift(id)}>
            {t.lift}
          </Button>
        </Row>
      ))}
    </Group>
  );
}
