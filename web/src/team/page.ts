// The script of the guests' listener's /team page. It is built by itself, and shares nothing with the owner's app.
import createClient from "openapi-fetch";
import type { paths, Team, TeamRoom } from "../people/schema";
import { language, t } from "./text";

/** The API passes a room's events on as plain JSON. This is the part of one that the page reads. */
interface RoomEvent {
  type: string;
  at: string;
  from: { member_id: string; label: string };
  payload: { text?: unknown; attachments?: unknown[] };
}

/** A room in view, with its team and how far it has been read. */
interface View {
  team: Team;
  room: TeamRoom;
  cursor?: number;
}

type Failure = Error & { status?: number };

// A browser's WebSocket cannot send the key as a header, so the page asks while it is in view.
const READ_EVERY = 2000;
const JOIN = "/api/teams/join";

const $ = (id: string) => document.getElementById(id) as HTMLElement & { value: string };
const element = (tag: string, properties: object = {}) => Object.assign(document.createElement(tag), properties);
const note = (text: string) => ($("note").textContent = text);

let teams: Team[] = [];
let open: View | undefined;
/** Stays the same while the text does, so that sending again after a failure posts once. */
let sendKey: string | undefined;

const api = createClient<paths>();
api.use({
  onRequest: ({ request }) =>
    request.headers.set("Authorization", `Bearer ${encodeURIComponent(localStorage.getItem("teamKey") ?? "")}`),
  onError: () => new Error(t.unreachable),
  async onResponse({ response, schemaPath }) {
    const { ok, status } = response;
    if (ok) return;
    if (status === 401) await signOut();
    const fault = (await response.json().catch(() => ({}))) as { error_description?: string };
    throw Object.assign(new Error(ownWords(status, schemaPath) ?? fault.error_description ?? t.unreachable), {
      status,
    });
  },
});

/** The body of an answer. The client has thrown any refusal. */
async function answerOf<T>(call: Promise<{ data?: T }>): Promise<T> {
  const { data } = await call;
  if (!data) throw new Error(t.unreachable);
  return data;
}

/** For the two refusals that a newcomer meets. The server words them for programs, and in English. */
function ownWords(status: number, path: string): string | undefined {
  if (status === 401) return t.keyInvalid;
  return status === 404 && path === JOIN ? t.invitationGone : undefined;
}

function signOut(): Promise<void> {
  localStorage.removeItem("teamKey");
  return show();
}

async function show(roomId = open?.room.id): Promise<void> {
  const signedIn = "teamKey" in localStorage;
  teams = signedIn ? (await answerOf(api.GET("/api/teams"))).teams.filter((team) => team.rooms.length > 0) : [];
  $("signIn").hidden = signedIn;
  $("signOut").hidden = !signedIn;
  $("join").hidden = !signedIn || !location.hash;
  $("main").hidden = teams.length === 0;
  if (signedIn && teams.length === 0 && !location.hash) note(t.noTeam);
  $("rooms").replaceChildren(...teams.map((team) => roomsOf(team, roomId)));
  await enter();
}

function roomsOf({ name, rooms, streamId }: Team, chosenId?: string): HTMLElement {
  const group = element("optgroup", { label: name });
  for (const room of rooms) {
    const title = `${name} / ${room.id === streamId ? t.stream : room.name}`;
    group.append(new Option(title, room.id, false, room.id === chosenId));
  }
  return group;
}

async function enter(): Promise<void> {
  const isChosen = ({ id }: TeamRoom) => id === $("rooms").value;
  const team = teams.find(({ rooms }) => rooms.some(isChosen));
  const room = team?.rooms.find(isChosen);
  open = team && room && { team, room };
  $("log").replaceChildren();
  if (!team || !room) return;
  const people = team.members.map(({ label, role }) =>
    role === "owner" ? t.roles.owner : `${label} (${t.roles[role as keyof typeof t.roles]})`,
  );
  $("people").textContent = [...people, ...room.bots.map((bot) => bot.fullName)].join(" · ");
  $("invite").hidden = team.role !== "admin";
  $("say").hidden = room.status === "archived";
  await read();
}

async function read(): Promise<void> {
  if (!open) return;
  const [reading, after, log] = [open, open.cursor, $("log")];
  const params = { path: { room_id: open.room.id }, query: { after } };
  const page = await answerOf(api.GET("/rooms/{room_id}/events", { params }));
  if (reading !== open || after !== open.cursor) return; // Another room is open, or another read came first.
  open.cursor = page.cursor;
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  const messages = page.events
    .map(({ data }) => data as RoomEvent)
    .filter(({ type }) => type === "message" || type === "artifact");
  log.append(...messages.map((message) => row(message, reading)));
  if (atEnd) log.scrollTop = log.scrollHeight;
}

function row({ from, at, payload }: RoomEvent, { team, room }: View): HTMLElement {
  const bot = room.bots.find(({ id }) => id === from.member_id);
  const person = team.members.find(({ id }) => id === from.member_id);
  const time = new Date(at).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  const item = element("li");
  item.append(
    element("b", {
      textContent: `${bot?.fullName ?? (person?.role === "owner" ? t.roles.owner : person?.label) ?? from.label} `,
    }),
    element("time", { dateTime: at, textContent: time }),
    element("p", { textContent: typeof payload.text === "string" ? payload.text : JSON.stringify(payload) }),
  );
  if (payload.attachments?.length) item.append(t.unseen);
  return item;
}

const tell = (failure: Failure) => note(failure.message);

function on(target: EventTarget, type: string, act: () => Promise<void>): void {
  target.addEventListener(type, (event) => {
    event.preventDefault();
    note("");
    act().catch(tell);
  });
}

on($("signIn"), "submit", () => {
  localStorage.setItem("teamKey", $("key").value.trim());
  $("key").value = "";
  return show();
});
on($("signOut"), "click", signOut);
on(window, "hashchange", () => show());
on($("join"), "submit", async () => {
  const { team } = await answerOf(api.POST(JOIN, { body: { code: location.hash } }));
  history.replaceState(null, "", location.pathname);
  await show(team.streamId);
});
on($("rooms"), "change", () => show($("rooms").value));
on($("invite"), "click", async () => {
  const params = { path: { teamId: open?.team.id ?? "" } };
  const { invitation } = await answerOf(api.POST("/api/teams/{teamId}/invitations", { params, body: {} }));
  note(`${t.inviteLink} ${invitation.url}`);
});
on($("leave"), "click", async () => {
  if (!confirm(t.leaveAsk)) return;
  const path = { teamId: open?.team.id ?? "", accountId: "me" };
  await api.DELETE("/api/teams/{teamId}/members/{accountId}", { params: { path } });
  await show();
});
on($("say"), "submit", async () => {
  const text = $("text").value;
  const params = { path: { room_id: open?.room.id ?? "" } };
  await api.POST("/rooms/{room_id}/messages", { params, body: { text, idempotencyKey: sendKey } });
  if ($("text").value === text) $("text").value = "";
  await read();
});
$("text").addEventListener("input", () => (sendKey = crypto.getRandomValues(new Uint32Array(4)).join("-")));

async function catchUp(): Promise<void> {
  if (!open || document.hidden) return;
  try {
    await read();
    if ($("note").textContent === t.unreachable) note("");
  } catch (error) {
    if ((error as Failure).status !== 404) throw error;
    await show();
  }
}

setInterval(() => void catchUp().catch(tell), READ_EVERY);

document.documentElement.lang = language;
const textOf = (each: Element, attribute: string) =>
  t[each.getAttribute(attribute) as Exclude<keyof typeof t, "roles">];
for (const each of document.querySelectorAll("[data-text]")) each.textContent = textOf(each, "data-text");
for (const each of document.querySelectorAll("[data-label]")) each.ariaLabel = textOf(each, "data-label");
for (const each of document.querySelectorAll("input, textarea")) each.setAttribute("placeholder", each.ariaLabel ?? "");
show().catch(tell);
