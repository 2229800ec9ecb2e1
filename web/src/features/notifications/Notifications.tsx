import { Bell, Globe, Send, Smartphone, X } from "lucide-preact";
import { api } from "../../api/client";
import { explain } from "../../api/fault";
import type { Channel, Device } from "../../api/schema";
import { useEditor } from "../../app/editor";
import { shortDate } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Alert, Badge, Button, Group, IconButton, Loaded, Row, toast } from "../../ui";
import { ChannelEditor } from "../channels/ChannelEditor";
import { Channels } from "../channels/Channels";
import { Apple } from "./Apple";
import { QuietHours } from "./Silence";
import { forget, whyCannotSubscribe, ownDeviceId, subscribe } from "./subscription";
import { t } from "./text";

export function Notifications() {
  const all = useResource("/api/notifications/devices");
  const [editing, edit] = useEditor<{ channel?: Channel }>();
  if (editing) return <ChannelEditor saved={editing.channel} />;
  return (
    <>
      <Loaded from={all}>{({ devices }) => <Devices devices={devices} reload={all.reload} />}</Loaded>
      <Channels onEdit={(channel) => edit({ channel })} />
      <QuietHours />
      <Apple />
    </>
  );
}

function Devices({ devices, reload }: { devices: Device[]; reload: () => Promise<void> }) {
  const [isSubscribed, why] = [devices.some(({ id }) => id === ownDeviceId.value), whyCannotSubscribe()];

  async function test() {
    const { devices } = await api.post("/api/notifications/test");
    await reload();
    const failed = devices.length === 0 || devices.some(({ error }) => error);
    toast(failed ? t.testFailed : t.testSent, failed);
  }

  return (
    <>
      {why && <Alert tone="warning">{why}</Alert>}
      <Group title={t.devices} hint={t.hint}>
        {devices.length === 0 && <Row title={<span class="muted">{t.noDevices}</span>} />}
        {devices.map((device) => (
          <DeviceRow key={device.id} device={device} remove={() => forget(device.id).finally(() => void reload())} />
        ))}
      </Group>
      <div class="cluster">
        {!isSubscribed && (
          <Button variant="primary" icon={Bell} disabled={!!why} onClick={() => subscribe().then(reload)}>
            {t.subscribe}
          </Button>
        )}
        <Button icon={Send} disabled={devices.length === 0} onClick={test}>
          {t.test}
        </Button>
      </div>
    </>
  );
}

function DeviceRow({ device, remove }: { device: Device; remove: () => Promise<void> }) {
  const name = device.name || t[device.kind];
  const title = (
    <span class="cluster">
      {name}
      {device.id === ownDeviceId.value && <Badge tone="good">{t.thisBrowser}</Badge>}
      {device.error && <Badge tone="danger">{t.notReached}</Badge>}
    </span>
  );
  const detail = device.error ? explain(device.error) : t.since(shortDate(device.registeredAt));
  return (
    <Row icon={device.kind === "apple" ? Smartphone : Globe} title={title} detail={detail}>
      <IconButton icon={X} label={t.forget(name)} onClick={remove} />
    </Row>
  );
}
