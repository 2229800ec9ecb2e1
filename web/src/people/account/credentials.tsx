// The ways into an account.
import { Fingerprint, KeyRound, MonitorSmartphone, Plug, Plus, type LucideIcon } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { Copyable } from "../../features/guests/Copyable";
import { NewKey } from "../../features/guests/NewKey";
import { SignInLink } from "../../features/signin/SignInLink";
import { FormDialog } from "../../features/teams/FormDialog";
import { dateAndTime, shortDate } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Badge, Button, common, confirm, Group, Row, TextField } from "../../ui";
import type { CreateSignInLinkResponse, Credential, GetOwnAccountResponse } from "../schema";
import { goToProvider } from "../signin/provider";
import { signOut } from "../start";
import { t } from "./text";

export interface SectionProps {
  own: GetOwnAccountResponse;
  reload: () => Promise<void>;
}

interface RowsProps {
  icon: LucideIcon;
  rows: Credential[];
  /** What revoking one does. */
  effect: string;
  /** What revoking this browser's own does. */
  ownEffect?: string;
  reload: () => Promise<void>;
}

function Rows({ icon, rows, effect, ownEffect = effect, reload }: RowsProps) {
  const nameOf = ({ name }: Credential) => name || t.ownersKey;

  async function revoke(row: Credential) {
    const question = row.current
      ? { title: t.signOutTitle, text: ownEffect, action: t.signOut }
      : { title: t.revokeNamed(nameOf(row)), text: effect, action: t.revoke };
    if (!(await confirm({ ...question, danger: true }))) return;
    await api.delete("/api/account/credentials/{credentialId}", { path: { credentialId: row.id } });
    await (row.current ? signOut() : reload());
  }

  return rows.map((row) => (
    <Row
      key={row.id}
      icon={icon}
      title={
        <span class="cluster">
          {nameOf(row)}
          {row.current && <Badge tone="good">{t.thisDevice}</Badge>}
        </span>
      }
      detail={row.usedAt ? t.usedAt(dateAndTime(row.usedAt)) : t.addedOn(shortDate(row.createdAt))}
    >
      <Button small aria-label={row.current ? undefined : t.revokeNamed(nameOf(row))} onClick={() => revoke(row)}>
        {row.current ? t.signOut : t.revoke}
      </Button>
    </Row>
  ));
}

export function Devices({ own, reload }: SectionProps) {
  const [link, setLink] = useState<CreateSignInLinkResponse>();
  const isOnlyWayIn = own.devices.length === 1 && own.identities.length === 0;
  const add = async () => setLink(await api.post("/api/account/links", { body: {} }));

  function close() {
    setLink(undefined);
    void reload();
  }

  return (
    <Group title={t.devices}>
      <Rows
        icon={MonitorSmartphone}
        rows={own.devices}
        effect={t.deviceEffect}
        ownEffect={isOnlyWayIn ? `${t.lastDevice} ${t.signOutEffect}` : t.signOutEffect}
        reload={reload}
      />
      <Row icon={Plus} title={t.addDevice} onClick={add} />
      {link && <SignInLink title={t.addDevice} hint={t.addDeviceHint} link={link} onClose={close} />}
    </Group>
  );
}

export function Identities({ own, reload }: SectionProps) {
  const providers = useResource("/api/sign-in").data.value?.providers ?? [];
  if (providers.length + own.identities.length === 0) return null;
  return (
    <Group title={t.identities}>
      <Rows icon={Fingerprint} rows={own.identities} effect={t.identityEffect} reload={reload} />
      {providers.map(({ id, name }) => (
        <Row key={id} icon={Plus} title={t.addIdentity(name)} onClick={() => goToProvider(id, "link")} />
      ))}
    </Group>
  );
}

export function Clients({ own, reload }: SectionProps) {
  return (
    <Group title={t.clients} hint={t.clientsHint}>
      <Rows icon={Plug} rows={own.clients} effect={t.clientEffect} reload={reload} />
      <Copyable name={t.address} text={own.mcpUrl} />
    </Group>
  );
}

export function Keys({ own, reload }: SectionProps) {
  const [adding, setAdding] = useState(false);
  const [created, setCreated] = useState<{ name: string; secret: string }>();

  async function create(name: string) {
    const { key } = await api.post("/api/account/keys", { body: { name } });
    setCreated({ name, secret: key });
    await reload();
  }

  return (
    <Group title={t.keys} hint={t.keysHint}>
      <Rows icon={KeyRound} rows={own.keys} effect={t.keyEffect} reload={reload} />
      <Row icon={Plus} title={t.addKey} onClick={() => setAdding(true)} />
      {adding && (
        <FormDialog
          title={t.addKey}
          initial=""
          submitLabel={t.addKey}
          onSubmit={create}
          onClose={() => setAdding(false)}
        >
          {(field) => <TextField required label={common.name} hint={t.keyNameHint} {...field} />}
        </FormDialog>
      )}
      {created && !adding && <NewKey {...created} mcpUrl={own.mcpUrl} onClose={() => setCreated(undefined)} />}
    </Group>
  );
}
