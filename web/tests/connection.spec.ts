import { expect, test } from "./kit";

test("after a break the page catches up, with no gap and no double", async ({ page, server, front, chat }) => {
  const bot = await server.createBot("Ops");
  const hold = `break-${test.info().project.name}`;
  await page.goto(front.origin + bot.url);
  await chat.send(`[[hold ${hold}]] [[say Done]]`);
  await expect(page.getByRole("img", { name: "Being worked on" })).toBeVisible();

  front.become("down");
  await expect(page.getByText("Reconnecting…")).toBeVisible();
  await server.release(hold);
  await expect.poll(async () => (await bot.items())[0]?.delivery).toBe("delivered");
  const missed = Array.from({ length: 25 }, (_, n) => `Missed ${n}`);
  await bot.say(...missed);
  await chat.send("Written offline");
  await expect(chat.row("Written offline")).toContainText("Waiting for the connection");
  await chat.send("Thought better of");
  await chat.row("Thought better of").getByRole("button", { name: "Cancel" }).click();
  await expect(chat.box).toHaveValue("Thought better of");

  front.become("pass");
  await expect(chat.bubbles).toHaveText([/hold/, "Done", ...missed, "Written offline", "echo: Written offline"]);
  await expect(page.getByRole("img", { name: "Delivered" })).toHaveCount(2);
  await expect(page.getByText("Reconnecting…")).toBeHidden();
});

test("a send whose answer is lost goes once, across a reload too @desk", async ({ page, server, front, chat }) => {
  const bot = await server.createBot("Ops");
  const attempts = () => front.seen.filter((request) => request === `POST /api${bot.url}/messages`).length;
  await page.goto(front.origin + bot.url);
  front.become("loseAnswers");
  await chat.send("Only once");
  await expect.poll(attempts).toBeGreaterThan(2);
  await expect(chat.bubbles).toHaveText(["Only once", "echo: Only once"]);

  await page.goto("about:blank");
  front.become("pass");
  const before = attempts();
  await page.goto(front.origin + bot.url);
  await expect.poll(attempts).toBeGreaterThan(before);
  await chat.send("Next");
  await expect(chat.bubbles).toHaveText(["Only once", "echo: Only once", "Next", "echo: Next"]);
});

test("eight tabs share one stream, and all of them work @desk", async ({ context, server, front }) => {
  const bot = await server.createBot("Ops");
  const tabs = [];
  for (let n = 0; n < 8; n++) {
    const tab = await context.newPage();
    await tab.goto(front.origin + bot.url);
    await expect(tab.getByText("Say hello to Ops")).toBeVisible();
    tabs.push(tab);
  }
  expect(await tabs[0]?.evaluate(() => isSecureContext)).toBe(false);
  expect(front.openStreams).toBe(1);

  await tabs.shift()?.close();
  await bot.say("To every tab");
  for (const tab of tabs) await expect(tab.getByRole("main").getByText("To every tab")).toBeVisible();
});

test("behind a proxy that buffers the stream, the page polls @desk", async ({ page, server, front, chat }) => {
  const bot = await server.createBot("Ops");
  front.become("buffer");
  await page.goto(front.origin + bot.url);
  await expect(page.getByText("Say hello to Ops")).toBeVisible();
  for (const text of ["One", "Two"]) {
    await bot.say(text);
    await expect(chat.row(text)).toBeVisible();
  }
  await expect(page.getByText("Reconnecting…")).toBeHidden();
});

test("with no shared worker, a page notices when the pings stop @phone", async ({ page, server, front, chat }) => {
  const bot = await server.createBot("Ops");
  await page.addInitScript(() => Reflect.deleteProperty(window, "SharedWorker"));
  await page.clock.install();
  await page.goto(front.origin + bot.url);
  await expect(page.getByText("Say hello to Ops")).toBeVisible();
  await bot.say("By the stream");
  await expect(chat.row("By the stream")).toBeVisible();

  front.become("buffer");
  await bot.say("By polling");
  await page.clock.fastForward(36_000);
  await expect(chat.row("By polling")).toBeVisible();
});

test("when a proxy wants a login, the page offers it and keeps the draft", async ({ page, server, front, chat }) => {
  const bot = await server.createBot("Ops");
  await page.goto(front.origin + bot.url);
  await chat.box.fill("Half a thought");
  front.become("login");
  await expect(page.getByRole("button", { name: "Sign in" })).toBeVisible();
  await chat.sendButton.click();
  await expect(page.getByRole("alert")).toContainText("SIGNED_OUT");

  await page.getByRole("button", { name: "Sign in" }).click();
  await expect.poll(() => front.seen.some((request) => request.startsWith("GET /login"))).toBe(true);
  await expect(page.getByRole("button", { name: "Sign in" })).toBeHidden();
  await expect(chat.box).toHaveValue("Half a thought");
  await expect(page).toHaveURL(front.origin + bot.url);
});

test("a screen that cannot load says so, and tries again @phone", async ({ page }) => {
  await page.route("**/api/bots?*", (route) => route.abort());
  await page.goto("/");
  await expect(page.getByRole("alert")).toContainText("BellTeam cannot be reached");
  await page.unrouteAll();
  await expect(page.getByText("No bots yet")).toBeVisible();
});
