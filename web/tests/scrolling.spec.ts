import type { Locator } from "@playwright/test";
import { expect, test, withoutCli } from "./kit";

const notes = (count: number) =>
  Array.from({ length: count }, (_, n) => `Note ${n + 1}.${"\n\nMore.".repeat(1 + (n % 3))}`);

const top = async (row: Locator) => (await row.boundingBox())?.y ?? NaN;

test("older messages load at the top without moving the view", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops");
  await bot.say(...notes(250));
  const pages: string[] = [];
  let answer = () => {};
  await page.route(/\/messages\?limit=20/, async (route) => {
    pages.push(route.request().url());
    await new Promise<void>((resolve) => (answer = resolve));
    await route.continue();
  });
  await page.goto(bot.url);
  await expect(chat.bubbles).toHaveCount(10);
  await expect(chat.row("Note 250.")).toBeInViewport({ ratio: 1 });

  for (let held = 10; held < 250; held += 20) {
    await chat.scroller.evaluate((view) => view.scrollTo(0, 0));
    await expect.poll(() => pages.length, { intervals: [10] }).toBe((held + 10) / 20);
    const reading = chat.row(`Note ${251 - held}.`);
    const before = await top(reading);
    answer();
    await chat.row(`Note ${231 - held}.`).waitFor({ state: "attached" });
    await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
    expect(Math.abs((await top(reading)) - before)).toBeLessThanOrEqual(1);
  }

  const numbers = await chat.bubbles.evaluateAll((all) => all.map((one) => Number(/\d+/.exec(one.textContent)?.[0])));
  expect(numbers).toEqual(Array.from({ length: 250 }, (_, n) => n + 1));
  // What keeps a long conversation smooth: the browser skips the rows that are far from the view.
  const drawn = (row: Element) => row.checkVisibility({ contentVisibilityAuto: true });
  await expect.poll(() => chat.row("Note 125.").evaluate(drawn)).toBe(false);
});

test("the view follows the end only when the owner is there or has just sent", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops", withoutCli);
  await bot.say(...notes(30));
  await page.goto(bot.url);
  await expect(chat.row("Note 30.")).toBeInViewport();
  await bot.say("Followed");
  await expect(chat.row("Followed")).toBeInViewport({ ratio: 1 });

  const leaveTheEnd = async () => {
    await chat.row("Note 22.").evaluate((row) => row.scrollIntoView());
    await expect(page.getByRole("button", { name: "Go to the latest message" })).toBeVisible();
  };
  await leaveTheEnd();
  await bot.say("Not followed");
  await expect(chat.row("Not followed")).toBeAttached();
  await expect(chat.row("Not followed")).not.toBeInViewport();
  await page.getByRole("button", { name: "New messages" }).click();
  await expect(chat.row("Not followed")).toBeInViewport({ ratio: 1 });

  await leaveTheEnd();
  await chat.send("Mine");
  await expect(chat.row("Mine")).toBeInViewport();
});

test("a page that fails says so, and is asked for again on coming back to the top", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops");
  await bot.say(...notes(30).map((note) => note + "\n\nLonger.".repeat(6)));
  let asked = 0;
  await page.route(/\/messages\?limit=20/, (route) => (++asked === 1 ? route.abort() : route.continue()));
  await page.goto(bot.url);
  await expect(chat.row("Note 30.")).toBeInViewport();

  await chat.scroller.evaluate((view) => view.scrollTo(0, 0));
  await expect(page.getByRole("alert")).toContainText("Earlier messages did not load");
  await chat.scroller.evaluate((view) => view.scrollTo(0, 20));
  await bot.say("Something to wait for");
  await page.getByRole("button", { name: "New messages" }).click();
  await expect(page.getByRole("alert")).not.toBeInViewport();
  expect(asked).toBe(1);

  await chat.scroller.evaluate((view) => view.scrollTo(0, 0));
  await expect(chat.bubbles).toHaveCount(31);
});

test("a separator stands before each day, by the device's calendar @desk", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops");
  await bot.say("One", "Two", "Three", "Four");
  // The server dates a message itself, so the days are put in on the way. Midnight in Tokyo is 15:00 UTC.
  const times = ["2030-12-31T03:00", "2031-03-08T15:00", "2031-03-09T14:59", "2031-03-09T15:00"];
  const items = (await bot.items()).map((item, n) => ({ ...item, at: `${times[n]}:00.000Z` }));
  await page.route("**/messages?*", (route) => route.fulfill({ json: { items, has_more: false } }));
  await page.clock.setFixedTime("2031-03-10T03:00:00Z");
  await page.goto(bot.url);

  const order = ["Tue, December 31, 2030", "One", "Yesterday", "Two", "Three", "Today", "Four"];
  await expect(chat.scroller.locator(".timeline-day, .markdown")).toHaveText(order);
});
