import { api } from "../../api/client";
import { useResource } from "../../live/resource";
import { Alert, Group, SwitchField } from "../../ui";
import { t } from "./text";

/** The choice to let the local network in without pairing. The first run offers it, and Settings keeps it. */
export function TrustNetwork() {
  const devices = useResource("/api/devices", { changes: ["access"] });
  const session = useResource("/api/session");
  const trusted = devices.data.value?.trustNetwork;
  if (trusted === undefined) return null;
  const change = (trusted: boolean) => api.put("/api/trusted-network", { body: { trusted } }).then(devices.reload);
  return (
    <>
      <Group>
        <SwitchField label={t.trust} hint={t.trustHint} value={trusted} onChange={change} />
      </Group>
      {trusted && session.data.value?.addressHidden && <Alert tone="warning">{t.addressHidden}</Alert>}
    </>
  );
}
