import { KeyRound, MonitorSmartphone, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { replaceToken } from "../../api/credential";
import type { DescribePairingResponse, ListCredentialsResponse, OwnerCredential } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import {
  Alert,
  Badge,
  Button,
  confirm,
  Group,
  InfoDialog,
  Loaded,
  Row,
  TextField,
  toast,
  toastIfFails,
} from "../../ui";
import { Copyable } from "../guests/Copyable";
import { FormDialog } from "../teams/FormDialog";
import { PairedAccount } from "../telegram/PairedAccount";
import { t } from "./text";
import { TrustNetwork } from "./TrustNetwork";
import { UnpairedPushes } from "./UnpairedPushes";

interface ListProps {
  rows: OwnerCredential[];
  reload: () => Promise<void>;
}

export function Devices() {
  const all = useResource("/api/devices", { changes: ["access"], every: 60_000 });
  return (
    <Loaded from={all}>
      {(listed) => (
        <>
          <PairedDevices rows={listed.devices} reload={all.reload} />
          <Tokens rows={listed.tokens} reload={all.reload} />
          <PairedAccount />
          <UnpairedPushes />
          <TrustNetwork />
          <Flags listed={listed} />
        </>
      )}
    </Loaded>
  );
}

function PairedDevices({ rows, reload }: ListProps) {
  const ownId = useResource("/api/session").data.value?.deviceId;
  const [adding, setAdding] = useState(false);

  /** A wrong code leaves its dialog open. A right one closes it, and asks the next question. */
  async function lookUp(code: string) {
    const asking = await api.get("/api/pairing/{code}", { path: { code } });
    toastIfFails(approve(code, asking));
  }

  async function approve(code: string, { name, address, fromServer }: DescribePairingResponse) {
    const text = [t.approveText(address), fromServer && t.approveFromServer].filter(Boolean).join(" ");
    if (!(await confirm({ title: t.approveNamed(name), text, action: t.approve }))) return;
    const { device } = await api.post("/api/devices", { body: { code } });
    toast(t.paired(device.name));
    await reload();
  }

  async function revoke({ id, name }: OwnerCredential) {
    const [title, action] = id === ownId ? [t.signOutTitle, t.signOut] : [t.revokeNamed(name), t.revoke];
    if (!(await confirm({ title, text: t.revokeDeviceText, action, danger: true }))) return;
    await api.delete("/api/devices/{deviceId}", { path: { deviceId: id } });
    if (id === ownId) replaceToken("");
    else await reload();
  }

  return (
    <>
      <Group title={t.devices}>
        {rows.map((device) => (
          <Row
            key={device.id}
            icon={MonitorSmartphone}
            title={
              <span class="cluster">
                {device.name}
                {device.id === ownId && <Badge tone="good">{t.thisDevice}</Badge>}
              </span>
            }
            detail={lastUse(device)}
          >
            <Button
              small
              aria-label={device.id === ownId ? undefined : t.revokeNamed(device.name)}
              onClick={() => revoke(device)}
            >
              {device.id === ownId ? t.signOut : t.revoke}
            </Button>
          </Row>
        ))}
        <Row icon={Plus} title={t.addDevice} onClick={() => setAdding(true)} />
      </Group>
      {adding && (
        <FormDialog
          title={t.addDevice}
          initial=""
          submitLabel={t.next}
          onSubmit={lookUp}
          onClose={() => setAdding(false)}
        >
          {(field) => <TextField label={t.code} hint={t.codeHint} placeholder="ABCD-EFGH" required {...field} />}
        </FormDialog>
      )}
    </>
  );
}

function Tokens({ rows, reload }: ListProps) {
  const [adding, setAdding] = useState(false);
  const [secret, setSecret] = useState("");

  async function create(name: string) {
    setSecret((await api.post("/api/tokens", { body: { name } })).token);
    await reload();
  }

  async function revoke({ id, name }: OwnerCredential) {
    if (!(await confirm({ title: t.revokeNamed(name), text: t.revokeTokenText, action: t.revoke, danger: true })))
      return;
    await api.delete("/api/tokens/{tokenId}", { path: { tokenId: id } });
    await reload();
  }

  return (
    <>
      <Group title={t.tokens} hint={t.tokensHint}>
        {rows.map((token) => (
          <Row key={token.id} icon={KeyRound} title={token.name} detail={lastUse(token)}>
            <Button small aria-label={t.revokeNamed(token.name)} onClick={() => revoke(token)}>
              {t.revoke}
            </Button>
          </Row>
        ))}
        <Row icon={Plus} title={t.addToken} onClick={() => setAdding(true)} />
      </Group>
      {adding && (
        <FormDialog
          title={t.addToken}
          initial=""
          submitLabel={t.create}
          onSubmit={create}
          onClose={() => setAdding(false)}
        >
          {(field) => <TextField label={t.tokenName} required {...field} />}
        </FormDialog>
      )}
      {secret && (
        <InfoDialog title={t.newToken} onClose={() => setSecret("")}>
          <p class="muted">{t.tokenOnce}</p>
          <Copyable name={t.token} text={secret} />
        </InfoDialog>
      )}
    </>
  );
}

/** What the server's flags let in, which cannot be changed here. */
function Flags({ listed: { ownerFrom, trustProxy } }: { listed: ListCredentialsResponse }) {
  return (
    <>
      {ownerFrom.length > 0 && <Alert tone="warning">{t.ownerFrom(ownerFrom.join(", "))}</Alert>}
      {trustProxy && <Alert tone="warning">{t.trustProxy}</Alert>}
    </>
  );
}

const lastUse = ({ usedAt, address }: OwnerCredential) =>
  [usedAt ? t.usedAt(dateAndTime(usedAt)) : t.unused, address].filter(Boolean).join(" · ");
