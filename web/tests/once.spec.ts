// An action is done once, or visibly not done, whatever the network does.
import type { Page } from "@playwright/test";
import type { CreateRoomResponse, ListBotsResponse, ListSchedulesResponse } from "../src/api/schema";
import { expect, test, withoutCli } from "./kit";
import { picture } from "./kit/pictures";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

test("Create and Save make one each, though their answers are lost @desk", async ({ page, server, front }) => {
  const botIds = async () => (await server.api<ListBotsResponse>("GET /api/bots")).bots.map(({ id }) => id);
  await page.goto(`${front.origin}/new/bot`);
  await page.getByLabel("Name", { exact: true }).fill("Clerk");
  front.become("oneWay");
  await button(page, "Create").click();
  await expect(page.getByRole("alert").filter({ hasText: "it will not be done twice" })).toBeVisible();
  await expect.poll(botIds).toHaveLength(1);
  // The next gateway remembers nothing of the first attempt.
  await server.api("POST /api/system/daemons/gateway/restart");
  front.become("pass");
  await expect(page.getByRole("link", { name: "Clerk" })).toBeVisible();
  await button(page, "Create").click();
  await expect(page.getByText("Say hello to Clerk")).toBeVisible();
  const [id, ...others] = await botIds();
  expect(others).toEqual([]);

  const schedules = async () => (await server.api<ListSchedulesResponse>(`GET /api/bots/${id}/schedules`)).schedules;
  await page.getByRole("link", { name: "Schedules" }).click();
  await button(page, "New schedule").click();
  await page.getByRole("textbox", { name: "Prompt" }).fill("Read the news");
  front.become("loseAnswers");
  await button(page, "Save").click();
  await expect.poll(schedules).toHaveLength(1);
  // Other requests pass, so the page tries again by itself.
  front.become("pass");
  await expect(page.getByRole("article")).toHaveCount(1);
  expect(await schedules()).toHaveLength(1);
});

test("a switch goes back when its request fails, and an old key is not used again @phone", async ({
  page,
  server,
  front,
}) => {
  const isPaused = async () => (await server.api<{ paused: boolean }>("GET /api/control")).paused;
  const pause = page.getByRole("switch", { name: "Pause the team" });
  await page.goto(`${front.origin}/settings/control`);
  await expect(pause).toBeVisible();
  front.become("down");
  await pause.click();
  await expect(page.getByText("this may not have been done")).toBeVisible();
  await expect(pause).not.toBeChecked();

  front.become("oneWay");
  await pause.click();
  await expect.poll(isPaused).toBe(true);
  await expect(pause).toHaveAttribute("aria-busy", "false");
  front.become("pass");
  await expect(pause).toBeChecked();
  for (const paused of [false, true, false]) {
    await pause.click();
    await expect.poll(isPaused).toBe(paused);
    await expect(pause).toHaveAttribute("aria-busy", "false");
  }
});

test("a cancelled send that had arrived leaves the box, and never goes twice @phone", async ({
  page,
  server,
  front,
  chat,
}) => {
  const bot = await server.createBot("Ops");
  const sent = async () => (await bot.items()).filter(({ direction }) => direction === "outgoing").length;
  async function cancelAfterArrival(text: string) {
    const before = await sent();
    front.become("oneWay");
    await chat.send(text);
    await expect.poll(sent).toBe(before + 1);
    await chat.row(text).getByRole("button", { name: "Cancel" }).click();
    await expect(chat.box).toHaveValue(text);
    await expect(page.getByText("it may have arrived already")).toBeVisible();
  }
  await page.goto(front.origin + bot.url);
  await expect(page.getByText("Say hello to Ops")).toBeVisible();

  await cancelAfterArrival("Pay the bill");
  await chat.box.fill("Pay the bill\n\nTyped since");
  front.become("pass");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("had already arrived");
  await expect(chat.box).toHaveValue("Typed since");
  await expect(chat.bubbles).toHaveText(["Pay the bill", "echo: Pay the bill"]);

  await cancelAfterArrival("Book the room");
  await chat.sendButton.click();
  await chat.send("Last");
  front.become("pass");
  await expect(chat.bubbles.last()).toHaveText("echo: Last");
  expect(await sent()).toBe(3);
});

test("what was on its way to a bot that is deleted meanwhile is shown as not sent @phone", async ({
  page,
  server,
  front,
  chat,
}) => {
  const bot = await server.createBot("Ops");
  await page.goto(front.origin + bot.url);
  await expect(page.getByText("Say hello to Ops")).toBeVisible();
  front.become("down");
  await chat.send("A long brief");
  await server.api(`DELETE /api${bot.url}`);
  front.become("pass");
  await expect(page.getByRole("main")).toContainText(/in the trash.*This was not sent:.*A long brief/);
});

test("a send on a stalled connection can be cancelled, and else goes on a new one @phone", async ({
  page,
  server,
  front,
  chat,
}) => {
  const bot = await server.createBot("Ops");
  const attempts = () => front.seen.filter((request) => request === `POST /api${bot.url}/messages`).length;
  await page.clock.install();
  await page.goto(front.origin + bot.url);
  await expect(page.getByText("Say hello to Ops")).toBeVisible();
  front.become("stallWrites");
  for (const text of ["Never mind", "Second", "Third"]) await chat.send(text);
  await expect(chat.row("Never mind")).toContainText("Still sending");
  await chat.row("Never mind").getByRole("button", { name: "Cancel" }).click();
  await expect(chat.box).toHaveValue("Never mind");
  await expect.poll(attempts).toBeGreaterThanOrEqual(2);

  front.become("pass");
  await page.clock.fastForward(10_000);
  await expect(chat.bubbles.last()).toHaveText("echo: Third");
  const sent = (await bot.items()).filter(({ direction }) => direction === "outgoing");
  expect(sent.map(({ message }) => message)).toEqual(["Second", "Third"]);
});

test("what has gone from one tab, or by Resend after a reload, is in no box @desk", async ({
  page,
  context,
  server,
  chat,
}) => {
  const bot = await server.createBot("Ops", withoutCli);
  const other = await context.newPage();
  const attached = (tab: Page) => tab.locator(".attachments img");
  await page.goto(bot.url);
  await page.locator(".composer [type=file]").setInputFiles(await picture(page));
  await expect(attached(page)).toHaveCount(1);
  await other.goto(bot.url);
  await expect(attached(other)).toHaveCount(1);

  await chat.send("Look");
  await expect(page.getByRole("alert")).toContainText("Could not send");
  await expect(other.locator(".composer textarea")).toHaveValue("Look");
  await server.api(`PATCH /api${bot.url}`, { harness: "claude" });
  await page.reload();
  await expect(attached(page)).toHaveCount(1);
  await button(page, "Resend").click();
  for (const tab of [page, other]) {
    await expect(tab.locator(".composer textarea")).toHaveValue("");
    await expect(attached(tab)).toHaveCount(0);
  }

  await page.locator(".composer [type=file]").setInputFiles(await picture(page));
  await expect(attached(other)).toHaveCount(1);
  await chat.send("And this");
  await expect(attached(other)).toHaveCount(0);
});

test("a live text is shown from its beginning after a reload, or else not at all @desk", async ({
  page,
  context,
  server,
  front,
  chat,
}) => {
  const bot = await server.createBot("Ops");
  const live = (tab: Page) => tab.locator(".message-live .markdown");
  await page.goto(front.origin + bot.url);
  await chat.send("[[say Do NOT]] [[hold head]] [[say delete]] [[hold middle]] [[say the backups.]] [[hold tail]]");
  await expect(live(page)).toHaveText("Do NOT");
  await page.reload();
  await expect(live(page)).toHaveText("Do NOT");
  await server.release("head");
  await expect(live(page)).toHaveText(/^Do NOT\s*delete$/);
  // A second tab joins the first one's stream.
  const other = await context.newPage();
  await other.goto(front.origin + bot.url);
  await expect(live(other)).toHaveText(/^Do NOT\s*delete$/);
  await other.close();

  // The next gateway has not seen the beginning.
  await server.api("POST /api/system/daemons/gateway/restart");
  front.become("down");
  await expect(page.getByText("Reconnecting…")).toBeVisible();
  front.become("pass");
  await server.api(`PATCH /api${bot.url}`, { position: "Listening" });
  await expect(page.getByRole("heading", { name: "Ops Listening" }).first()).toBeVisible();
  await server.release("middle");
  await expect.poll(() => front.streamed).toMatch(/event: delta\n.*backups\./);
  // A later event of the same stream shows that the page has had the text.
  await server.api(`PATCH /api${bot.url}`, { position: "Heard" });
  await expect(page.getByRole("heading", { name: "Ops Heard" }).first()).toBeVisible();
  await expect(live(page)).toHaveCount(0);
  await server.release("tail");
  await expect(chat.bubbles.last()).toHaveText(/^Do NOT\s*delete\s*the backups\.$/);
});

test("an image that failed loads on a tap, or when the connection is back @phone", async ({
  page,
  server,
  front,
  chat,
}) => {
  const bot = await server.createBot("Ops", withoutCli);
  const failure = page.getByRole("button", { name: "The image did not load" });
  const image = chat.scroller.locator("[data-id] .images-one img");
  const cutImages = () => page.route("**/api/**/*.png", (route) => route.abort());
  await cutImages();
  await page.goto(front.origin + bot.url);
  await page.locator(".composer [type=file]").setInputFiles(await picture(page));
  await chat.send("Look");
  await expect(failure).toBeVisible();
  await page.unrouteAll();
  await failure.click();
  await expect(image).not.toHaveJSProperty("naturalWidth", 0);

  await cutImages();
  await page.reload();
  await expect(failure).toBeVisible();
  front.become("down");
  await expect(page.getByText("Reconnecting…")).toBeVisible();
  await page.unrouteAll();
  front.become("pass");
  await expect(image).not.toHaveJSProperty("naturalWidth", 0);
});

test("a screen and a search that failed work once the connection is back @phone", async ({ page, front }) => {
  await page.goto(front.origin);
  await expect(page.getByText("No bots yet")).toBeVisible();
  front.become("down");
  await expect(page.getByText("Reconnecting…")).toBeVisible();
  await button(page, "Search messages").click();
  await page.getByRole("textbox", { name: "Search messages" }).fill("look");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("cannot be reached");
  await button(page, "Close").click();
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByRole("navigation").getByText("Could not load this")).toBeVisible();
  front.become("pass");
  await expect(page.getByRole("link", { name: "Your profile" })).toBeVisible();
});

test("what is typed while a document is saved is kept, and each room has its own new one @desk", async ({
  page,
  server,
}) => {
  const mio = await server.createBot("Mio");
  const createRoom = async (name: string) =>
    (await server.api<CreateRoomResponse>("POST /api/rooms", { name, memberIds: [mio.id] })).room.id;
  const [desk, lab] = [await createRoom("Desk"), await createRoom("Lab")];
  const main = page.getByRole("main");
  const text = main.getByLabel("Text, in Markdown");
  async function saveWhileTyping(typed: string) {
    await page.route("**/versions", async (route) => {
      if (route.request().method() === "POST") await text.fill(typed);
      await route.continue();
    });
    await Promise.all([
      page.waitForResponse((answer) => answer.request().method() === "POST"),
      button(page, "Save").click(),
    ]);
    await page.unrouteAll({ behavior: "wait" });
  }

  await page.goto(`/rooms/${desk}/documents/new`);
  await main.getByLabel("Name", { exact: true }).fill("plan");
  await text.fill("Title\n\nOne\n");
  await page.goto(`/rooms/${lab}/documents/new`);
  await expect(text).toHaveValue("");
  await page.goto(`/rooms/${desk}/documents/new`);
  await saveWhileTyping("Title\n\nOne, two\n");
  await expect(page).toHaveURL(/notes\/plan$/);
  await expect(text).toHaveValue("Title\n\nOne, two\n");

  await server.api(`POST /api/rooms/${desk}/documents/notes/plan/versions`, {
    baseVersion: 1,
    content: "Launch\n\nOne\n",
  });
  await saveWhileTyping("Title\n\nOne, two, three\n");
  await expect(page.locator(".toast")).toBeVisible();
  await expect(button(page, "Save")).toHaveAttribute("aria-busy", "false");
  await expect(text).toHaveValue("Title\n\nOne, two, three\n");
  await button(page, "Save").click();
  await expect(main.locator("article p")).toHaveText(["Launch", "One, two, three"]);
  for (const id of [desk, lab]) await server.api(`DELETE /api/rooms/${id}`);
});
