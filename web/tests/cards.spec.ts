import type { Locator } from "@playwright/test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Item, ListCardsResponse } from "../src/api/schema";
import { expect, test } from "./kit";

const tool = (name: string, input: object) => `[[tool ${name} ${JSON.stringify(input)}]]`;

test("a question and a secret go from a CLI to the page and back @phone", async ({ page, server, chat }) => {
  const bot = await server.createBot("Planner");
  await page.goto(bot.url);
  await chat.send(tool("ask_owner", { question: "Which <b>day</b>?", options: ["Mon", "Tue"] }) + "[[say Asked.]]");
  const question = page.getByRole("group", { name: "Planner asks you" });
  await expect(question).toContainText("Which <b>day</b>?");
  await expect(chat.bubbles.last()).toHaveText("Asked.");
  await question.getByRole("button", { name: "Tue" }).click();
  await expect(chat.bubbles.last()).toHaveText(/^echo: .*Which.*Tue$/s);
  await expect(question.getByRole("button")).toHaveCount(0);

  const options = ["Tea", "Cake", "Soup"].map((label) => ({ label, description: `Some ${label}` }));
  await chat.send(
    tool("AskUserQuestion", { questions: [{ question: "What?", header: "Food", multiSelect: true, options }] }),
  );
  await question.getByRole("button", { name: "Soup" }).click();
  await question.getByRole("button", { name: "Tea" }).click();
  await question.getByLabel("In your own words").fill("rice");
  await question.getByRole("button", { name: "Answer" }).click();
  await expect(chat.bubbles.last()).toHaveText(/^result: .*Tea, Soup, rice/s);

  await chat.send(
    tool("request_secret", { toolId: "weather", label: "Private key", message: "To sign" }) + "[[say Waiting.]]",
  );
  await expect(chat.bubbles.last()).toHaveText("Waiting.");
  await page.getByLabel("Private key").fill("s3cr3t\nsecond line");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(chat.bubbles.last()).toHaveText(/^echo: .*shared\/tools\/weather\/secrets\//s);
  const file = (await bot.items()).find((item) => item.secret_request)?.secret_request?.path ?? "";
  expect(readFileSync(file, "utf8")).toBe("s3cr3t\nsecond line");
  await expect(page.getByLabel("Private key")).toHaveCount(0);
  expect(await page.evaluate(() => document.body.innerHTML + JSON.stringify(localStorage))).not.toContain("s3cr3t");
});

test("the inbox has every bot's cards, and one of them adds a rule @desk", async ({ page, server }) => {
  const builder = await server.createBot("Builder", { harness: "codex", permissions: "ask" });
  const mailer = await server.createBot("Mailer");
  await page.goto("/");
  await builder.send("[[sh touch first]] [[sh touch second]] [[say Built.]]");
  await mailer.call("request_secret", { toolId: "mail", label: "Password", message: "To read mail" });
  await expect(page.locator(".entry").filter({ hasText: "Needs you" })).toHaveCount(2);

  await page.getByRole("link", { name: "Needs you 2" }).click();
  await page.getByRole("group", { name: "Mailer needs a secret" }).getByRole("button", { name: "Decline" }).click();
  await expect(page.getByRole("group", { name: "Builder asks for permission" })).toContainText(
    /Run a command.*touch first/,
  );
  await page.getByRole("button", { name: "Always allow commands that start with “touch”" }).click();
  await expect(page.locator(".entry").filter({ hasText: "Builder" })).toContainText("Built.");
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  expect(existsSync(join(server.root, "bots", builder.id, "second"))).toBe(true);

  await page.goto(`${mailer.url}/access`);
  await page.getByRole("switch", { name: "May rewrite the user rules" }).click();
  await expect.poll(() => server.api(`GET /api${mailer.url}`)).toMatchObject({ bot: { grants: { userRules: true } } });
});

test("a secret that is asked for in a room is given there @desk", async ({ page, server }) => {
  const bot = await server.createBot("Deployer");
  const { room } = await server.api<{ room: { id: string } }>("POST /api/rooms", { name: "Ops", memberIds: [bot.id] });
  await page.goto(`/rooms/${room.id}`);
  await bot.call("request_secret", { toolId: "deploy", label: "Token", message: "To deploy", roomId: room.id });
  const mark = page.locator(".entry").filter({ hasText: "Ops" }).getByText("Needs you");
  await expect(mark).toBeVisible();
  await page.getByLabel("Token").fill("abc");
  await page.getByLabel("Token").press("Enter");
  await expect(page.getByRole("group", { name: "Deployer needs a secret" })).toContainText("Saved");
  const { items } = await server.api<{ items: Item[] }>(`GET /api/rooms/${room.id}/messages`);
  expect(readFileSync(items[0]?.card?.path ?? "", "utf8")).toBe("abc");
  await expect(mark).toBeHidden();
  await server.api(`DELETE /api/rooms/${room.id}`);
});

test("a card that slides under the finger takes no tap until it has come to rest @phone", async ({ page, server }) => {
  const victim = await server.createBot("Victim");
  const openCards = async () => (await server.api<ListCardsResponse>("GET /api/cards")).cards;
  const calls = [];
  for (const name of ["First", "Second"]) {
    const bot = await server.createBot(name, { permissions: "ask" });
    calls.push(bot.call("restart_session", { botId: victim.id }).catch(String));
    await expect.poll(openCards).toHaveLength(calls.length);
  }
  // The page's time stands still from the first tap, so the second comes soon after it however slow this machine is.
  await page.clock.install();
  await page.goto("/inbox");
  const allow = page.getByRole("button", { name: "Allow", exact: true });
  await allow.first().click({ trial: true });
  const place = await allow.first().boundingBox();
  const tap = () => page.mouse.click((place?.x ?? 0) + 20, (place?.y ?? 0) + 20);
  await page.clock.pauseAt(Date.now() + 60_000);
  await tap();
  await expect(async () => {
    await page.clock.runFor(20);
    expect(await page.getByRole("group", { name: "asks for permission" }).count()).toBe(1);
  }).toPass({ intervals: [500] });
  expect(await allow.boundingBox()).toEqual(place);
  await tap();

  await page.clock.resume();
  await page.getByRole("button", { name: "Deny" }).click();
  expect(await calls[1]).toContain("APPROVAL_DENIED");
});

test("a double tap answers neither a dialog nor the card under it @desk", async ({ page, server, chat }) => {
  const victim = await server.createBot("Victim");
  const bot = await server.createBot("Asker", { permissions: "ask" });
  const call = bot.call("restart_session", { botId: victim.id }).catch(String);
  const dialog = page.getByRole("dialog");
  const allow = page.getByRole("button", { name: "Allow", exact: true });
  async function tapAtOnce(button: Locator) {
    const place = await button.boundingBox();
    await page.mouse.click((place?.x ?? 0) + 20, (place?.y ?? 0) + 20);
  }
  await page.clock.install();
  await page.goto(bot.url);
  const remove = (await chat.details()).getByRole("button", { name: /^Delete/ });
  await allow.click({ trial: true });
  await remove.click({ trial: true });
  await page.clock.pauseAt(Date.now() + 60_000);
  await tapAtOnce(remove);
  await tapAtOnce(dialog.getByRole("button").last());
  await expect(dialog).toBeVisible();

  await page.clock.runFor(1000);
  await tapAtOnce(dialog.getByRole("button", { name: "Cancel" }));
  await expect(dialog).toBeHidden();
  await tapAtOnce(allow);

  await page.clock.resume();
  await page.getByRole("button", { name: "Deny" }).click();
  expect(await call).toContain("APPROVAL_DENIED");
});

test("a card that was allowed in vain says why, in the inbox and in its chat @phone", async ({ page, server }) => {
  const bot = await server.createBot("Planner", { permissions: "ask" });
  const other = await server.createBot("Writer");
  await page.goto("/inbox");
  const call = bot.call("update_bot", { botId: other.id, model: "no such model" }).catch(String);
  const card = page.getByRole("group", { name: "Planner asks for permission" });
  await card.getByRole("button", { name: "Allow", exact: true }).click();
  await expect(page.getByText(/^Not done: .*model/)).toBeVisible();
  await call;
  await page.goto(bot.url);
  await expect(card).toContainText("Not done");
  await expect(card).not.toContainText("Allowed");
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP" });

  test("a question takes the owner's own words from the inbox, and an approval says what it is for @phone", async ({
    page,
    server,
  }) => {
    const bot = await server.createBot("ミオ");
    await bot.call("ask_owner", { question: "会議はいつにしますか？", options: ["月曜", "火曜"] });
    await page.goto("/");
    await page.getByRole("link", { name: "回答待ち 1" }).click();
    await page.getByLabel("文章で答える").fill("来週の金曜");
    await page.getByRole("button", { name: "回答する" }).click();
    await expect(page.getByText("回答待ちのカードはありません")).toBeVisible();
    await expect.poll(async () => (await bot.items()).at(-1)?.message).toMatch(/^echo: .*会議.*来週の金曜$/s);

    await page.goto(bot.url);
    await bot.send(`[[tool set_schedule {"kind":"cron","expression":"0 3 * * *","command":"true"}]]`);
    const approval = page.getByRole("group", { name: "ミオが許可を求めています" });
    await expect(approval).toContainText(/予定の設定.*の予定です。/);
  });
});
