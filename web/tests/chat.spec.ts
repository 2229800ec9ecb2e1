import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, withoutCli } from "./kit";
import { picture } from "./kit/pictures";

test("the owner creates a bot, and watches it write and answer", async ({ page, server, chat }) => {
  await page.goto("/");
  await page.getByRole("link", { name: "New bot" }).first().click();
  await page.getByLabel("Name", { exact: true }).fill("Ops");
  await page.getByLabel("Position").fill("Home server");
  await page.getByRole("button", { name: "Create" }).click();
  const main = page.getByRole("main");
  await expect(main.getByText("Say hello to Ops")).toBeVisible();
  await expect(main.getByText("Asleep")).toBeVisible();

  const hold = `writing-${test.info().project.name}`;
  const script = `[[say Let me see.]] [[tool get_user_rules]] [[say All is well.]] [[hold ${hold}]]`;
  await chat.send(script);
  await expect(chat.box).toHaveValue("");
  await expect(chat.bubbles).toHaveText([script, "Let me see.", "All is well."]);
  await expect(main.locator(".message-live")).toContainText("All is well.");
  await expect(main.getByRole("img", { name: "Being worked on" })).toBeVisible();
  await expect(main.locator(".presence")).toHaveAttribute("data-presence", "working");

  await server.release(hold);
  await expect(main.getByRole("img", { name: "Delivered" })).toBeVisible();
  await expect(main.locator(".presence")).toHaveAttribute("data-presence", "idle");
  await expect(main.locator(".message-live")).toHaveCount(0);
  await expect(chat.bubbles).toHaveText([script, "Let me see.", "All is well."]);
  await expect(main.getByRole("heading", { name: "Today" })).toBeVisible();

  await main.getByRole("link", { name: "Bot’s screen" }).click();
  await expect(page.getByRole("region", { name: "Bot’s screen" })).toContainText("All is well.");
  await expect(page.getByText("Driver: direct")).toBeVisible();
});

test("a card shows the whole command, and the owner allows or denies it", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops");
  const made = (name: string) => existsSync(join(server.root, bot.url, name));
  const cards = page.getByRole("group", { name: "Ops asks for permission" });
  await page.goto(bot.url);

  const command = `touch denied ${Array.from({ length: 60 }, (_, n) => `file-${n}`).join(" ")}`;
  await chat.send(`[[sh ${command}]]`);
  await expect(cards.locator("pre")).toHaveText(command);
  expect(await cards.locator("pre").evaluate((pre) => pre.scrollWidth <= pre.clientWidth)).toBe(true);
  await expect(page.locator(".entry-cards")).toHaveCount(1);
  await cards.getByRole("button", { name: "Deny" }).click();
  await expect(cards).toContainText("Denied");
  await expect(page.getByRole("img", { name: "Delivered" })).toHaveCount(1);

  await chat.send("[[sh touch allowed]]");
  await cards.getByRole("button", { name: "Allow", exact: true }).click();
  await expect(cards.last().locator("summary")).toHaveText(/^touch allowed\s*Done$/);
  await expect(page.getByRole("img", { name: "Delivered" })).toHaveCount(2);
  expect([made("denied"), made("allowed")]).toEqual([false, true]);

  const write = { file_path: join(server.root, bot.url, "notes.txt"), content: "a new \u202eline\n" };
  await chat.send(`[[tool Write ${JSON.stringify(write)}]]`);
  await expect(cards.last().locator(".hljs-addition")).toContainText("+a new ‹U+202E›line");
  const { seats } = await server.api<{ seats: { botId: string; pid: number }[] }>("GET /api/system");
  process.kill(seats.find(({ botId }) => botId === bot.id)?.pid ?? NaN);
  await expect(cards.last()).toContainText("No longer needed");
  await expect(cards.getByRole("button", { name: "Allow", exact: true })).toHaveCount(0);
  await expect(page.locator(".entry-cards")).toHaveCount(0);
});

test("a refused message comes back with the reason, and can be resent", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops", withoutCli);
  await page.goto(bot.url);
  await chat.send("Are you there?");

  await expect(page.getByRole("alert")).toContainText(/Could not send \(HARNESS_\w+\)/);
  await expect(chat.box).toHaveValue("Are you there?");
  await expect(chat.bubbles).toHaveText(["Are you there?"]);
  const [failed] = await bot.items();
  await expect(chat.row("Are you there?")).toContainText(failed?.reasonMessage?.replaceAll("`", "") ?? "a reason");

  await server.api(`PATCH /api${bot.url}`, { harness: "codex" });
  await page.getByRole("button", { name: "Resend" }).click();
  await expect(chat.bubbles).toHaveText(["Are you there?", "Are you there?", "echo: Are you there?"]);
  await expect(chat.row("Sent again")).toBeVisible();
  await expect(chat.box).toHaveValue("");
});

test("what bots say to each other is one line that opens on a tap", async ({ page, server, chat }) => {
  const [ops, research] = [await server.createBot("Ops"), await server.createBot("Research")];
  await page.goto(ops.url);
  writeFileSync(join(server.root, "bots", ops.id, "chart.png"), (await picture(page)).buffer);
  await ops.call("sendmessage", { target: "Research", message: "Find the **changelog**", image: "chart.png" });

  await expect(chat.row("Wrote to Research")).not.toContainText("changelog");
  await page.getByRole("button", { name: "Wrote to Research" }).click();
  await expect(chat.row("Wrote to Research").locator("strong")).toHaveText("changelog");
  await expect(chat.bubbles).toHaveCount(0);

  await page.goto(research.url);
  await page.getByRole("button", { name: "Heard from Ops" }).click();
  await expect(chat.row("Heard from Ops").locator(".images-one img")).toHaveJSProperty("naturalWidth", 320);
  const download = page.waitForEvent("download");
  await (await chat.details()).getByRole("link", { name: "Export the conversation" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("Find the **changelog**");
});
