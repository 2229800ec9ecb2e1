import { Pencil, UserPlus, UserRound, UserRoundX } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Team, TeamMember } from "../../api/schema";
import { ChoiceField, common, confirm, IconButton, Row, type Bound } from "../../ui";
import { FormDialog } from "./FormDialog";
import { InvitationLink, InvitationRow } from "./invitation";
import { t } from "./text";

const ROLES = ["member", "admin", "owner"];
const MEMBER = "/api/teams/{teamId}/members/{accountId}";

interface Props {
  team: Team;
  /** The viewer's id among the team's members. */
  selfId: string;
  reload: () => Promise<void>;
}

/** The rows of a team's people and invitations, with what the viewer's role allows. */
export function People({ team, selfId, reload }: Props) {
  const [inviting, setInviting] = useState(false);
  const [link, setLink] = useState<string>();
  const teamId = team.id;

  const withdraw = (invitationId: string) =>
    api.delete("/api/teams/{teamId}/invitations/{invitationId}", { path: { teamId, invitationId } }).then(reload);

  async function invite(role: string) {
    const { invitation } = await api.post("/api/teams/{teamId}/invitations", { path: { teamId }, body: { role } });
    setLink(invitation.url);
    void reload();
  }

  return (
    <>
      {team.members.map((member) => (
        <Person key={member.id} {...{ member, team, selfId, reload }} />
      ))}
      {team.invitations.map(({ id, role, url, expiresAt }) => (
        <InvitationRow key={id} {...{ url, expiresAt }} terms={t.roles[role] ?? role} withdraw={() => withdraw(id)} />
      ))}
      {team.role !== "member" && (
        <Row
          icon={UserPlus}
          title={t.invite}
          onClick={() => (team.role === "owner" ? setInviting(true) : invite("member"))}
        />
      )}
      {inviting && (
        <FormDialog
          title={t.invite}
          initial="member"
          submitLabel={t.makeLink}
          onSubmit={invite}
          onClose={() => setInviting(false)}
        >
          {(field) => (
            <>
              <p class="muted">{t.sharesAll}</p>
              <RoleField {...field} />
            </>
          )}
        </FormDialog>
      )}
      {link && !inviting && <InvitationLink link={link} onClose={() => setLink(undefined)} />}
    </>
  );
}

function RoleField(field: Bound) {
  const options = ["member", "admin"].map((value) => ({ value, label: t.roles[value] }));
  return <ChoiceField label={t.role} hint={t.adminHint} options={options} {...field} />;
}

function Person({ member: { id, label, role }, team, selfId, reload }: Props & { member: TeamMember }) {
  const [editing, setEditing] = useState(false);
  const isBelowViewer = selfId === "user" ? id !== selfId : ROLES.indexOf(role) < ROLES.indexOf(team.role);
  if (!isBelowViewer) return <Row icon={UserRound} title={id === selfId ? common.you : label} detail={t.roles[role]} />;
  const path = { teamId: team.id, accountId: id };

  async function remove() {
    const question = { title: t.removeNamed(label), text: t.removeText, action: common.remove, danger: true };
    if (await confirm(question)) await api.delete(MEMBER, { path }).then(reload);
  }

  return (
    <Row icon={UserRound} title={label} detail={t.roles[role]}>
      {team.role === "owner" && (
        <IconButton small icon={Pencil} label={t.manage(label)} onClick={() => setEditing(true)} />
      )}
      <IconButton small icon={UserRoundX} label={t.removeNamed(label)} onClick={remove} />
      {editing && (
        <FormDialog
          title={label}
          initial={role === "owner" ? "admin" : role}
          onSubmit={(chosen) => api.put(MEMBER, { path, body: { role: chosen } }).then(reload)}
          onClose={() => setEditing(false)}
        >
          {(field) => <RoleField {...field} />}
        </FormDialog>
      )}
    </Row>
  );
}
