import { computed, effect } from "@preact/signals";
import { resource } from "../../live/resource";
import { rooms } from "../rooms/store";
import { teamNames } from "./names";

export const teams = resource("/api/teams", { changes: ["teams", "keys", "owner"] });

/** The teams that have other people in them, or can. */
export const sharedTeams = computed(() => teams.data.value?.teams.filter(({ id }) => id !== "personal") ?? []);

// A room that comes back from the trash is its team's again. "rooms" itself changes with every post.
const roomCount = computed(() => rooms.data.value?.rooms.length);
effect(() => {
  if (roomCount.value && sharedTeams.peek().length > 0) void teams.reload();
});

/** Undefined for a room of the personal team. */
export const teamOf = (roomId: string) => sharedTeams.value.find((team) => team.rooms.some(({ id }) => id === roomId));

export const isStream = (roomId: string) => !!teams.data.value?.teams.some(({ streamId }) => streamId === roomId);

/** What stands beside a room's name. A stream has its team's name already. */
export const teamLabelOf = (roomId: string) => (isStream(roomId) ? teamNames.stream : teamOf(roomId)?.name);

/** A bot's name, which in a team's room is its full name. */
export function botNameIn(roomId: string, name: string): string {
  const owner = teamOf(roomId)?.members[0];
  return owner ? `${name}.${owner.label}` : name;
}
