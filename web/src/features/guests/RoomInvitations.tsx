import { UserPlus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { ListRoomInvitationsResponse } from "../../api/schema";
import type { Resource } from "../../live/resource";
import { useResource } from "../../live/resource";
import { Dialog, Form, Row, SelectField, SwitchField, useFields } from "../../ui";
import { InvitationLink, InvitationRow } from "../teams/invitation";
import { t as teams } from "../teams/text";
import { roleName, roleSummary, t } from "./text";

/** A room's unused links, and the roles that the viewer can give. */
export const useInvitations = (roomId: string) =>
  useResource("/api/rooms/{roomId}/invitations", { path: { roomId }, changes: ["guests"] });

interface Props {
  roomId: string;
  found: Resource<ListRoomInvitationsResponse>;
  /** What to know before inviting somebody. */
  children?: ComponentChildren;
}

/** The rows of a room's invitations for people, and one that makes another. */
export function RoomInvitations({ roomId, found: { data, reload }, children }: Props) {
  const [inviting, setInviting] = useState(false);
  const [link, setLink] = useState<string>();
  if (!data.value) return null;
  const { invitations, roles, alwaysHistory } = data.value;

  const withdraw = (invitationId: string) =>
    api.delete("/api/rooms/{roomId}/invitations/{invitationId}", { path: { roomId, invitationId } }).then(reload);

  async function invite(body: Terms) {
    const { invitation } = await api.post("/api/rooms/{roomId}/invitations", { path: { roomId }, body });
    setInviting(false);
    setLink(invitation.url);
    void reload();
  }

  return (
    <>
      {invitations.map(({ id, role, history, ...invitation }) => (
        <InvitationRow
          key={id}
          {...invitation}
          terms={`${roleName(role)} · ${history ? t.withHistory : t.withoutHistory}`}
          withdraw={() => withdraw(id)}
        />
      ))}
      {roles.length > 0 && <Row icon={UserPlus} title={teams.invite} onClick={() => setInviting(true)} />}
      {inviting && (
        <Dialog title={teams.invite} onClose={() => setInviting(false)}>
          <TermsForm
            {...{ roles, alwaysHistory, children }}
            submitLabel={teams.makeLink}
            onSubmit={invite}
            onCancel={() => setInviting(false)}
          />
        </Dialog>
      )}
      {link && <InvitationLink link={link} onClose={() => setLink(undefined)} />}
    </>
  );
}

export interface Terms {
  role: string;
  history: boolean;
}

interface TermsProps extends Pick<ListRoomInvitationsResponse, "roles" | "alwaysHistory"> {
  submitLabel: string;
  onSubmit: (terms: Terms) => Promise<unknown>;
  onCancel: () => void;
  children?: ComponentChildren;
}

/** Asks on what terms a person or an agent is to join. */
export function TermsForm({ roles, alwaysHistory, onSubmit, children, ...form }: TermsProps) {
  const { values, bind } = useFields({ role: roles[0]?.name ?? "", history: false });
  return (
    <Form onSubmit={() => onSubmit(values)} {...form}>
      {children}
      <SelectField
        label={t.role}
        hint={roleSummary(roles.find(({ name }) => name === values.role)?.verbs ?? [])}
        options={roles.map(({ name }) => ({ value: name, label: roleName(name) }))}
        {...bind("role")}
      />
      {alwaysHistory ? (
        <p class="muted">{t.alwaysHistory}</p>
      ) : (
        <SwitchField label={t.history} hint={t.historyHint} {...bind("history")} />
      )}
    </Form>
  );
}
