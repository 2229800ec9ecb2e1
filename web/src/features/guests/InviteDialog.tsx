import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { CreateInviteResponse, GetGuestsResponse } from "../../api/schema";
import { Alert, Button, common, Dialog } from "../../ui";
import { membersOf, roomById } from "../rooms/store";
import { Copyable, LoopbackWarning } from "./Copyable";
import { TermsForm, type Terms } from "./RoomInvitations";
import { t } from "./text";

interface Props {
  roomId: string;
  guestAccess: GetGuestsResponse;
  onClose: () => void;
}

/** The room's bots that do not ask before they act. */
export const autoBotNamesIn = (roomId: string) =>
  membersOf(roomById(roomId)).flatMap(({ name, permissions }) => (permissions === "auto" ? [name] : []));

/** What the owner should know before letting anyone into a room. */
export function Caution({ roomId, wakeAuto }: { roomId: string; wakeAuto: boolean }) {
  const autoBots = autoBotNamesIn(roomId);
  return (
    <>
      <p class="muted">{t.meaning}</p>
      {autoBots.length > 0 && (
        <Alert tone="warning">{wakeAuto ? t.autoBotsWake(autoBots) : t.autoBotsStayAsleep(autoBots)}</Alert>
      )}
    </>
  );
}

/** Makes a join code, which is for an agent that has an account. */
export function InviteDialog({ roomId, guestAccess: { roles, wakeAuto, openedBy }, onClose }: Props) {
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
  const create = async (body: Terms) =>
    setInvite(await api.post("/api/rooms/{roomId}/invites", { path: { roomId }, body }));
  return (
    <Dialog title={t.invite} onClose={onClose}>
      <TermsForm roles={roles} alwaysHistory={!!openedBy} submitLabel={t.makeCode} onSubmit={create} onCancel={onClose}>
        <Caution {...{ roomId, wakeAuto }} />
      </TermsForm>
    </Dialog>
  );
}
