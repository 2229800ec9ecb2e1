import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { CreateInviteResponse, GetGuestsResponse } from "../../api/schema";
import { Alert, Button, common, Dialog, Form, SelectField, SwitchField, useFields } from "../../ui";
import { membersOf, roomById } from "../rooms/store";
import { Copyable, LoopbackWarning } from "./Copyable";
import { roleName, t } from "./text";

interface Props {
  roomId: string;
  guestAccess: GetGuestsResponse;
  onClose: () => void;
}

/** The room's bots that do not ask before they act. */
export const autoBotNamesIn = (roomId: string) =>
  membersOf(roomById(roomId)).flatMap(({ name, permissions }) => (permissions === "auto" ? [name] : []));

export function InviteDialog({ roomId, guestAccess: { roles, wakeAuto, openedBy }, onClose }: Props) {
  const { values, bind } = useFields({ role: roles[0]?.name ?? "", history: false });
  const [invite, setInvite] = useState<CreateInviteResponse>();
  if (invite) {
    const actions = (
      <>
        <Button href="/settings/guests">{t.toKeys}</Button>
        <Button variant="primary" onClick={onClose}>
          {common.close}
        </Button>
      </>
    );
    return (
      <Dialog title={t.invite} onClose={onClose} actions={actions}>
        <p class="muted">{t.codeHint}</p>
        <Copyable name={t.code} text={invite.join_code ?? ""} />
        <Copyable name={t.link} text={invite.join_url ?? ""} />
        <LoopbackWarning url={invite.join_url ?? ""} />
      </Dialog>
    );
  }
  const verbs = roles.find(({ name }) => name === values.role)?.verbs ?? [];
  const autoBots = autoBotNamesIn(roomId);
  const create = async () =>
    setInvite(await api.post("/api/rooms/{roomId}/invites", { path: { roomId }, body: values }));
  return (
    <Dialog title={t.invite} onClose={onClose}>
      <Form onSubmit={create} submitLabel={t.makeCode} onCancel={onClose}>
        <p class="muted">{t.meaning}</p>
        {autoBots.length > 0 && (
          <Alert tone="warning">{wakeAuto ? t.autoBotsWake(autoBots) : t.autoBotsStayAsleep(autoBots)}</Alert>
        )}
        <SelectField
          label={t.role}
          hint={t.may(verbs.map((verb) => t.verbs[verb] ?? verb))}
          options={roles.map(({ name }) => ({ value: name, label: roleName(name) }))}
          {...bind("role")}
        />
        {!openedBy && <SwitchField label={t.history} hint={t.historyHint} {...bind("history")} />}
      </Form>
    </Dialog>
  );
}
