import { Bell } from "lucide-preact";
import { api } from "../../api/client";
import { shortDate } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Button, Group, Row } from "../../ui";
import { t as notifications } from "../notifications/text";
import { t } from "./text";

/** What gets notifications and belongs to no device or token, so that no revocation stops them. */
export function UnpairedPushes() {
  const all = useResource("/api/notifications/devices");
  const unpaired = all.data.value?.devices.filter(({ credentialId }) => !credentialId) ?? [];
  if (unpaired.length === 0) return null;
  const stop = (deviceId: string) =>
    api.delete("/api/notifications/devices/{deviceId}", { path: { deviceId } }).finally(all.reload);

  return (
    <Group title={t.unpairedPushes} hint={t.unpairedPushesHint}>
      {unpaired.map(({ id, name, kind, registeredAt }) => {
        const title = name || notifications[kind];
        return (
          <Row key={id} icon={Bell} title={title} detail={notifications.since(shortDate(registeredAt))}>
            <Button small aria-label={t.stopNamed(title)} onClick={() => stop(id)}>
              {t.stop}
            </Button>
          </Row>
        );
      })}
    </Group>
  );
}
