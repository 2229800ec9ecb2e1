import "../../features/list/list.css";
import "./actions.css";
import { Mail, Plus, Settings, UsersRound } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Entries, moveFocus } from "../../features/list/Entries";
import { byLastAction } from "../../features/list/entry";
import { address } from "../../lib/address";
import { Avatar, Empty, IconButton, Loaded, PaneHeader } from "../../ui";
import { account } from "../session";
import { rooms, teamById, teams } from "../store";
import { t } from "../text";
import { entries } from "./entries";

export function RoomList() {
  return (
    <div class="pane list" onKeyDown={moveFocus}>
      <PaneHeader>
        <a class="list-owner" href="/account" aria-label={t.account} title={t.account}>
          <Avatar face={{ name: account.data.value?.label ?? "" }} size={36} />
        </a>
        <h1 class="pane-title">BellTeam</h1>
        {teams.data.value?.mayCreate && <IconButton icon={Plus} label={t.newTeam} href="/new/team" />}
        <IconButton icon={Settings} label={t.settings} href="/settings" />
      </PaneHeader>
      <div class="pane-body">
        <Loaded from={teams}>{() => <Loaded from={rooms}>{() => <Sections />}</Loaded>}</Loaded>
      </div>
    </div>
  );
}

/** One section for each team, and one for the rooms that the account has joined in other ways. */
function Sections() {
  const all = entries.value ?? [];
  const joined = teams.data.value?.teams ?? [];
  const others = all.filter(({ teamId }) => !teamById(teamId));
  if (all.length + joined.length === 0) return <Empty icon={Mail} title={t.noRooms} text={t.noRoomsHint} />;
  return (
    <>
      {joined.map(({ id, name }) => (
        <Section
          key={id}
          title={name}
          action={
            <span class="list-actions">
              {teams.data.value?.mayCreate && (
                <IconButton icon={Plus} label={t.newRoom(name)} href={address`/teams/${id}/new`} />
              )}
              <IconButton icon={UsersRound} label={t.aboutTeam(name)} href={address`/teams/${id}`} />
            </span>
          }
        >
          <Entries entries={byLastAction(all.filter(({ teamId }) => teamId === id))} />
        </Section>
      ))}
      {others.length > 0 && (
        <Section title={t.rooms}>
          <Entries entries={byLastAction(others)} />
        </Section>
      )}
    </>
  );
}

function Section(props: { title: string; action?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="list-section" aria-label={props.title}>
      <div class="list-heading">
        <h2 class="truncate">{props.title}</h2>
        {props.action}
      </div>
      {props.children}
    </section>
  );
}
