import { api } from "../../api/client";
import { navigate } from "../../app/router";
import { t as words } from "../../features/teams/text";
import { address } from "../../lib/address";
import { BackButton, common, Form, Group, Pane, TextField, useFields } from "../../ui";
import { reloadLists, teamById } from "../store";
import { t as list } from "../text";
import { t } from "./text";

export function NewTeam() {
  const { values, bind } = useFields({ name: "" });
  async function create() {
    const { team } = await api.post("/api/teams", { body: values });
    await reloadLists();
    navigate(address`/teams/${team.id}`, { replace: true });
  }
  return (
    <Pane title={list.newTeam} lead={<BackButton to="/" phoneOnly />}>
      <Form onSubmit={create} submitLabel={words.create}>
        <Group hint={t.newTeamHint}>
          <TextField required label={words.name} {...bind("name")} />
        </Group>
      </Form>
    </Pane>
  );
}

/** A room for one of the team's projects. */
export function NewRoom({ teamId }: { teamId: string }) {
  const { values, bind } = useFields({ name: "", purpose: "" });
  async function create() {
    const { room } = await api.post("/api/teams/{teamId}/rooms", { path: { teamId }, body: values });
    await reloadLists();
    navigate(address`/rooms/${room.id}`, { replace: true });
  }
  return (
    <Pane title={list.newRoom(teamById(teamId)?.name ?? "")} lead={<BackButton to="/" phoneOnly />}>
      <Form onSubmit={create} submitLabel={t.createRoom}>
        <Group hint={t.newRoomHint}>
          <TextField required label={common.name} {...bind("name")} />
          <TextField label={t.purpose} rows={3} {...bind("purpose")} />
        </Group>
      </Form>
    </Pane>
  );
}
