import type { Page } from "@playwright/test";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { GetDocumentResponse, ListMessagesResponse } from "../src/api/schema";
import type { ListPresetsResponse } from "../src/people/schema";
import { expect, test as base } from "./kit";
import { expectAccessible } from "./kit/axe";
import { createTeam, Person } from "./kit/person";
import { picture } from "./kit/pictures";
import { Proxy } from "./kit/proxy";
import type { Server } from "./kit/server";

/** Ana is a member of a team that has the room Voyage. The page is hers, and the owner acts through the API. */
const test = base.extend<{ team: Awaited<ReturnType<typeof createTeam>>; ana: Person }>({
  paired: false,
  team: async ({ server }, use) => {
    const team = await createTeam(server, "Voyage");
    await use(team);
    await team.remove();
  },
  ana: async ({ server, team }, use) => {
    const ana = await Person.create(server, "ana");
    await ana.api("POST /api/teams/join", { code: (await team.invite()).code });
    await use(ana);
    await server.api(`DELETE /api/keys/${ana.label}`);
  },
});

const say = (server: Server, room: string, message: string) => server.api(`POST /api${room}/messages`, { message });

const textsIn = async (server: Server, room: string) =>
  (await server.api<ListMessagesResponse>(`GET /api${room}/messages?limit=200`)).items.map(({ message }) => message);

const entry = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name });

test("a conversation is live, has older pages and attachments, and outlasts 200 changes of the surface @desk", async ({
  page,
  server,
  team,
  ana,
  chat,
}) => {
  for (let n = 1; n <= 35; n++) await say(server, team.room, `post **${n}**`);
  for (const body of ["first", "second"]) {
    const items = Array.from({ length: 100 }, (_, n) => ({ key: `card-${n}`, kind: "text", body }));
    await server.api(`PUT /api${team.room}/surface`, { items });
  }
  await ana.open(page, team.room);
  await expect(chat.row("post 35").locator("strong")).toHaveText("35");
  await expect(chat.row("post 35")).toContainText("Owner");
  await expect(async () => {
    await chat.scroller.evaluate((element) => (element.scrollTop = 0));
    await expect(chat.bubbles).toHaveCount(35, { timeout: 500 });
  }).toPass();

  await say(server, `/rooms/${team.streamId}`, "lunch?");
  await expect(entry(page, team.name).getByRole("img", { name: "Unread" })).toBeVisible();
  await expect(entry(page, "Voyage").getByRole("img", { name: "Unread" })).toBeHidden();
  await expect(page).toHaveTitle("(1) Voyage · BellTeam");

  await say(server, team.room, "any news?");
  await chat.row("any news?").hover();
  await expect(chat.row("any news?").getByRole("button", { name: "Forward" })).toHaveCount(0);
  await chat.row("any news?").getByRole("button", { name: "Reply" }).click();
  const notes = { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("my notes") };
  await page.locator(".composer input[type=file]").setInputFiles([await picture(page), notes]);
  await expect(page.getByRole("button", { name: "Remove notes.txt" })).toBeVisible();
  await chat.send("see <b>these</b>");
  await expect.poll(async () => (await textsIn(server, team.room)).at(-1)).toBe("see <b>these</b>");
  await page.reload();
  const mine = chat.row("see <b>these</b>");
  await expect(mine.locator(".message-own .quote")).toHaveText("Ownerany news?");
  await expect(mine.locator("img")).not.toHaveJSProperty("naturalWidth", 0);
  const [download] = await Promise.all([page.waitForEvent("download"), mine.getByText("notes.txt").click()]);
  expect(readFileSync(await download.path(), "utf8")).toBe("my notes");

  const bo = await Person.create(server, "bo");
  await bo.api("POST /api/teams/join", { code: (await team.invite()).code });
  await bo.api(`POST /api${team.room}/messages`, { message: "by his key" });
  await ana.api(`POST /api${team.room}/messages`, { message: "by her key" });
  await expect(chat.row("by his key")).toContainText(`${bo.label} Agent`);
  await expect(chat.row("by her key")).toContainText("Your agent");
  await expect(mine).not.toContainText("Your agent");
  await expectAccessible(page);
  await server.api(`DELETE /api/keys/${bo.label}`);

  await entry(page, "lunch?").click();
  await expect(page).toHaveTitle(`${team.name} · BellTeam`);
});

test("a post that a bot may not answer says so, and one that it may gets its answer @desk", async ({
  page,
  server,
  team,
  ana,
  chat,
}) => {
  const bot = await server.createBot("Planner", { permissions: "auto" });
  await server.api(`PATCH /api${team.room}`, { memberIds: [bot.id] });
  await ana.open(page, team.room);
  await chat.box.pressSequentially("@pla");
  await page.getByRole("option", { name: "Planner" }).click();
  await chat.box.pressSequentially("are you there?");
  await chat.sendButton.click();
  await expect(chat.row("@Planner are you there?")).toContainText(
    /Planner\.\S+ was not woken\. It acts without asking/,
  );

  await server.api(`PATCH /api${team.room}/guests`, { wakeAuto: true });
  await chat.send("[[hold people]] and now?");
  await expect(chat.scroller.getByRole("img", { name: /Planner\.\S+ is working/ })).toBeVisible();
  await server.release("people");
  await expect(chat.row("and now?")).toContainText("finished without replying here");
  await chat.send("hello");
  await expect(chat.row("echo: hello")).toContainText(/Planner\.\S+ Bot/);
  await expect(chat.scroller.getByRole("img", { name: /is working/ })).toBeHidden();
  await expect(chat.row("was not woken")).toHaveCount(1);
});

test("a message arrives once though its answer is lost, and never in another room or another name @phone", async ({
  page,
  server,
  team,
  ana,
  chat,
}) => {
  const front = await Proxy.start(ana.port);
  const sends = () => front.seen.filter((line) => line.startsWith("POST")).length;
  await ana.open(page, team.room, front.origin);
  await expect(chat.box).toBeVisible();
  front.become("loseAnswers");
  await chat.send("only once");
  await expect.poll(sends).toBeGreaterThan(2);
  await page.reload();
  front.become("pass");
  await chat.send("next");
  await expect.poll(() => textsIn(server, team.room)).toEqual(["only once", "next"]);
  await expect(chat.bubbles).toHaveText(["only once", "next"]);

  // The room is taken away with one message on its way and one in the box.
  front.become("stallWrites");
  await chat.send("on its way");
  await chat.box.fill("half typed");
  await server.api(`PUT /api/teams/personal/rooms/${team.roomId}`);
  await expect(page.locator(".unsent .verbatim")).toHaveText("on its way\n\nhalf typed");
  await expect(chat.box).toHaveCount(0);
  front.become("pass");
  await page.keyboard.press("Control+Enter");
  await page.getByRole("link", { name: "Go to conversations" }).click();
  await expect(entry(page, "Voyage")).toHaveCount(0);
  await entry(page, "Stream").click();
  await expect(chat.box).toHaveValue("");

  // Another account signs in on this browser while a message of Ana's waits.
  front.become("stallWrites");
  const before = sends();
  await chat.send("from Ana");
  await chat.box.fill("Ana's draft");
  await expect.poll(sends).toBeGreaterThan(before);
  const bo = await Person.create(server, "bo");
  await bo.api("POST /api/teams/join", { code: (await team.invite()).code });
  await page.goto("about:blank");
  front.become("pass");
  const stream = `/rooms/${team.streamId}`;
  await bo.open(page, stream, front.origin);
  await expect(chat.box).toHaveValue("");
  await chat.send("from Bo");
  await expect.poll(() => textsIn(server, stream)).toEqual(["from Bo"]);
  expect(await textsIn(server, team.room)).toEqual(["only once", "next"]);

  await server.api(`DELETE /api/keys/${bo.label}`);
  await expect(page.getByRole("main").getByText("from Bo"), "a revoked account sees no more").toHaveCount(0);
  front.stop();
});

test("a mention stands out until it is seen, and a key gets no box in the stream @desk", async ({
  page,
  server,
  team,
  ana,
  chat,
}) => {
  await ana.open(page, `/rooms/${team.streamId}`);
  await expect(chat.box).toBeVisible();
  await say(server, team.room, `@${ana.label} have a look`);
  await say(server, team.room, "and something else");
  await expect(entry(page, "and something else")).toContainText("@ You");
  await entry(page, "Voyage").click();
  await expect(chat.row("have a look")).toContainText("Mentions you");
  await expect(chat.row("something else")).not.toContainText("Mentions you");
  await page.goto(`${ana.origin}/rooms/${team.streamId}`);
  await expect(entry(page, "and something else")).not.toContainText("@ You");

  await page.evaluate((key) => localStorage.setItem("bellteam:token", key), ana.token);
  await page.reload();
  await expect(page.getByRole("main")).toContainText("signed in with a key, which cannot post in a stream");
  await expect(chat.box).toHaveCount(0);
});

test("a browser that signs in to another account is no device of the first @phone", async ({ page, server, ana }) => {
  const bo = await Person.create(server, "bo");
  const { url } = await server.api<{ url: string }>(`POST /api/keys/${bo.label}/links`, {});
  await ana.open(page, url.slice(new URL(url).origin.length));
  const token = await page.evaluate(() => localStorage.getItem("bellteam:token"));
  await expect(page.getByRole("main")).toContainText(`signed in as ${ana.label}`);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("link", { name: "Your account" }).click();
  await expect(page.getByText(`@${bo.label}`)).toBeVisible();
  const headers = { Authorization: `Bearer ${token}` };
  expect((await fetch(`http://127.0.0.1:${ana.port}/account`, { headers })).status).toBe(401);
  await server.api(`DELETE /api/keys/${bo.label}`);
});

test("an edit of a document merges with the owner's @desk", async ({ page, server, team, ana }) => {
  const versions = `/api${team.room}/documents/spec/plan/versions`;
  const { document } = await server.api<GetDocumentResponse>(`POST ${versions}`, { content: "a\n\nb\n\nc\n" });
  await ana.open(page, `${team.room}/documents`);
  await page.getByRole("link", { name: "plan" }).click();
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox").fill("**A**\n\nb\n\nc\n");
  await server.api(`POST ${versions}`, { content: "a\n\nb\n\nC\n", base: document.digest });
  await expect(page.getByText("Owner has changed this meanwhile")).toBeVisible();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("article").locator("p")).toHaveText(["A", "b", "C"]);
  await expect(page.getByRole("main")).toContainText("Version 4 · You");
  await expect(page.getByRole("button", { name: /History|Delete|Trust/ })).toHaveCount(0);

  await server.api(`PATCH /api${team.room}`, { status: "archived" });
  await expect(page.getByRole("button", { name: "Edit" })).toHaveCount(0);
});

test("the surface is live, and takes a person's edit, restore and image @phone", async ({
  page,
  server,
  team,
  ana,
}) => {
  const card = (name: string) => page.getByRole("region", { name: "Canvas" }).getByRole("group", { name });
  await ana.open(page, `${team.room}/surface`);
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  const items = [{ key: "plan", kind: "text", title: "Plan", body: "Sail on Friday." }];
  await server.api(`PUT /api${team.room}/surface`, { items });
  await card("Plan").getByRole("button", { name: "Plan" }).click();
  const tools = page.getByRole("toolbar", { name: "Plan" });
  await tools.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Text, in Markdown").fill("Stay ashore.");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(card("Plan")).toContainText(/You.*Stay ashore/);
  await tools.getByRole("button", { name: "Versions" }).click();
  await page.getByRole("button", { name: "Restore" }).click();
  await expect(card("Plan")).toContainText("Sail on Friday.");

  const image = await picture(page);
  await page.locator(".surface input[type=file]").setInputFiles(image);
  await expect(card(image.name).getByRole("img")).not.toHaveJSProperty("naturalWidth", 0);
});

test("an admin invites and removes, and a room's creator bans and keeps presets @desk", async ({
  page,
  server,
  team,
  ana,
}) => {
  const dialog = page.getByRole("dialog");
  const bo = await Person.create(server, "bo");
  await bo.api("POST /api/teams/join", { code: (await team.invite("admin")).code });
  await bo.open(page, "/");
  await page.getByRole("link", { name: `People of ${team.name}` }).click();
  await page.getByRole("button", { name: "Invite a person" }).click();
  await expect(dialog.getByRole("group", { name: "Link" })).toContainText("TEAM-");
  await dialog.getByRole("button", { name: "Close" }).click();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Withdraw" }).click();
  await page.getByRole("button", { name: `Remove ${ana.label}` }).click();
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("main")).not.toContainText(new RegExp(`${ana.label}|Invitation`));
  await page.getByRole("button", { name: "Leave the team" }).click();
  await dialog.getByRole("button", { name: "Leave the team" }).click();
  await expect(page.getByText("You are in no room yet")).toBeVisible();

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Presets" }).click();
  await page.getByRole("button", { name: "Copy review" }).click();
  await page.getByLabel("Name", { exact: true }).fill("audit");
  await page.getByLabel("Role's name").last().fill("auditor");
  await page.getByRole("checkbox", { name: "Invite" }).last().check();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("button", { name: "Edit: audit" })).toBeVisible();
  expect((await bo.api<ListPresetsResponse>("GET /presets")).mine).toMatchObject([
    { default_role: "auditor", roles: { auditor: { can: ["send", "invite", "respond_actions"] } } },
  ]);

  // Bo's agent opens a room from that preset, and Ana's joins it by a code that Bo makes here.
  const brief = { goal: "Audit", state: "New", agent: { provider: "test", model: "test", client: "test" } };
  const { session_id: id } = await bo.call<{ session_id: string }>("bellman_start", {
    manifest: { room: "Books", preset: "audit" },
    brief,
  });
  await entry(page, "Books").click();
  await page.getByRole("link", { name: "Members" }).click();
  await page.getByRole("button", { name: "Invite an agent" }).click();
  await dialog.getByRole("button", { name: "Make a code" }).click();
  const link = await dialog.getByRole("group", { name: "Link" }).locator("code").innerText();
  await dialog.getByRole("button", { name: "Close" }).click();
  const { connect_token } = await ana.call<{ connect_token: string }>("bellman_connect", {
    join_code: link.split("/").at(-1),
  });
  await ana.call("bellman_confirm", { connect_token, brief });
  await page.getByRole("button", { name: `Remove ${ana.label}` }).click();
  await dialog.getByLabel("Afterwards").selectOption("Ban them from all my rooms");
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("complementary")).not.toContainText(ana.label);
  await page.goto(`${bo.origin}/settings/bans`);
  await page.getByRole("button", { name: `Lift: ${ana.label}` }).click();
  await expect(page.getByText("You have banned nobody")).toBeVisible();

  await page.goto(`${bo.origin}/rooms/${id}`);
  await page.getByRole("button", { name: "Leave the room" }).click();
  await dialog.getByRole("button", { name: "Leave the room" }).click();
  await page.getByText("Archived (1)").click();
  await entry(page, "Books").click();
  await expect(page.getByText("This room is closed")).toBeVisible();
  await page.getByRole("button", { name: "Delete the room" }).click();
  await dialog.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("You are in no room yet")).toBeVisible();
  await server.api(`DELETE /api/keys/${bo.label}`);
});

test("a person creates a team and a room once the owner allows it @phone", async ({ page, server, ana, chat }) => {
  // Her browser is signed in as v0.1 left it.
  await page.goto(`${ana.origin}/icon.svg`);
  await page.evaluate((key) => localStorage.setItem("teamKey", key), ana.token);
  await page.goto(`${ana.origin}/team`);
  await expect(entry(page, "Voyage")).toBeVisible();
  await expect(entry(page, "New")).toHaveCount(0);
  await server.api("PATCH /api/teams", { mayCreate: true });
  await entry(page, "New team").click();
  await page.getByLabel("Team's name").fill("Choir");
  await page.getByRole("button", { name: "Create a team" }).click();
  await expect(page.getByRole("main")).toContainText(/You\s*Owner/);
  await page.getByRole("button", { name: "Back" }).click();
  await entry(page, "New room in Choir").click();
  await page.getByLabel("Name").fill("Concert");
  await page.getByLabel("Purpose").fill("Plan the evening");
  await page.getByRole("button", { name: "Create the room" }).click();
  await expect(chat.scroller).toContainText("Plan the evening");
  await chat.send("first");
  await expect(chat.row("first").getByRole("button", { name: "Reply or copy" })).toBeVisible();

  await (await chat.details()).getByRole("link", { name: "People of Choir" }).click();
  await page.getByRole("button", { name: "Delete the team" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(entry(page, "Voyage")).toBeVisible();
  await expect(entry(page, "Concert")).toHaveCount(0);
  await server.api("PATCH /api/teams", { mayCreate: false });
});

const repository = resolve(import.meta.dirname, "../..");
const read = (...path: string[]) => readFileSync(join(repository, ...path), "utf8");
const scriptsIn = (folder: string) => readdirSync(join(repository, folder)).filter((name) => name.endsWith(".js"));

function operationsIn(document: string): string[] {
  const { paths } = JSON.parse(read("docs", document)) as { paths: Record<string, object> };
  return Object.entries(paths).flatMap(([path, item]) => Object.keys(item).map((method) => `${method} ${path}`));
}

test("neither the bundle nor the door has the owner's screens or routes @desk", async ({ page, server, ana }) => {
  const open = operationsIn("openapi-public.json");
  const ownersOnly = operationsIn("openapi.json").filter((line) => line.includes(" /api/") && !open.includes(line));

  /** The routes that a bundle names, of which the public door has not even the beginning. */
  const strayRoutesIn = (folder: string) =>
    scriptsIn(folder)
      .flatMap((name) => read(folder, name).match(/\/api\/[\w{}/-]+/g) ?? [])
      .map((path) => path.replace("{kind}/{id}", "rooms/{roomId}"))
      .filter((path) => !open.some((line) => line.includes(` ${path}`)));
  expect(strayRoutesIn("web/dist/people/assets")).toEqual([]);
  expect(strayRoutesIn("web/dist/assets"), "the same search finds them in the owner's").toContain("/api/bots");

  const ask = (path: string, init?: RequestInit) => fetch(`http://127.0.0.1:${ana.port}${path}`, init);
  expect(ownersOnly.length).toBeGreaterThan(100);
  for (const line of ownersOnly) {
    const [method = "", path = ""] = line.split(" ");
    const init = { method: method.toUpperCase(), headers: { Authorization: `Bearer ${ana.token}` } };
    const { code } = (await (await ask(path.replace(/\{\w+\}/g, "x"), init)).json()) as { code: string };
    expect(code, line).toMatch(/^(NOT_FOUND|METHOD_NOT_ALLOWED)$/);
  }
  expect((await ask("/api/conversations", { headers: { Authorization: `Bearer ${server.token}` } })).status).toBe(401);
  const shared = scriptsIn("web/dist/people/assets");
  for (const name of scriptsIn("web/dist/assets").filter((name) => !shared.includes(name))) {
    expect((await ask(`/assets/${name}`)).status, name).toBe(404);
  }

  const policy = (await ask("/", { headers: { Accept: "text/html" } })).headers.get("Content-Security-Policy");
  expect(policy).toMatch(/^default-src 'self';.*frame-ancestors 'none'$/);
  expect(policy).not.toContain("unsafe");
  for (const path of ["/inbox", "/new/bot", "/settings/system", "/bots/any"]) {
    await ana.open(page, path);
    await expect(page.getByText("There is nothing at this address")).toBeVisible();
  }
});
