import type { Page } from "@playwright/test";
import { gzipSync } from "node:zlib";
import type { CreateRoomResponse } from "../src/api/schema";
import { expect, test, withoutCli } from "./kit";
import { expectAccessible } from "./kit/axe";
import { picture } from "./kit/pictures";

/** Moves within the page, which keeps axe loaded, and waits for the screen's content. */
async function visit(page: Page, path: string): Promise<void> {
  await page.evaluate(async (path) => {
    history.pushState(null, "", path);
    dispatchEvent(new PopStateEvent("popstate"));
    await new Promise(requestAnimationFrame);
  }, path);
  await expect(page.locator(".loading")).toHaveCount(0);
}

test("axe finds nothing serious in the list, a conversation or a dialog", async ({ page, server, chat }) => {
  await page.goto("/");
  await expect(page.getByText("No bots yet")).toBeVisible();
  await expectAccessible(page);

  const bot = await server.createBot("Ops", { position: "Home server", role: "Keeps the server healthy" });
  await (await server.createBot("Editor")).say("Unread");
  await expectAccessible(page);

  await page.goto(bot.url);
  await bot.say(
    "## Disks\n\n> [Docs](https://example.com)\n\n|a|b|\n|-|-|\n|1|`2`|\n\n```js\n// c\nlet a = f('b', 1)\n```",
  );
  await page.locator(".composer [type=file]").setInputFiles([await picture(page), await picture(page)]);
  await chat.send("[A link](https://example.com) [[error 400]]");
  await expect(page.getByRole("button", { name: "Resend" })).toBeVisible();
  await expectAccessible(page);
  await chat.send("[[sh touch file]]");
  await expect(page.getByRole("button", { name: "Allow", exact: true })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Deny" }).click();
  await page.getByRole("button", { name: "Open 2 images" }).click();
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await visit(page, "/new/bot");
  await page.locator("[type=file]").setInputFiles(await picture(page));
  await expect(page.getByRole("dialog")).toBeVisible();
  await expectAccessible(page);
});

test("axe finds nothing serious on any screen that a menu leads to", async ({ page, server }) => {
  const bot = await server.createBot("Ops", { position: "Home server" });
  await bot.call("remember", { content: "Prefers quiet disks" });
  await bot.call("set_schedule", { name: "Backup", kind: "cron", expression: "0 3 1 1 *", prompt: "Back up." });
  await bot.call("ask_owner", { question: "Which disk?", options: ["4 TB", "8 TB"] });
  await bot.call("request_secret", { toolId: "backup", label: "Password", message: "To open the backups" });
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Desk", memberIds: [bot.id] });
  const roomUrl = `/rooms/${room.id}`;
  await bot.call("sendroommessage", { room: room.id, message: "The disk is full." });
  await page.goto("/");

  const screens = new Set(["/inbox", "/new/bot", "/new/room", "/nowhere", roomUrl]);
  // The menus are read from the page, so a row that is added to their tables is checked too.
  for (const menu of ["/settings", `${bot.url}/details`, `${roomUrl}/details`]) {
    await visit(page, menu);
    const rows = page.locator(`a.row[href^="${menu.replace("/details", "")}/"]`);
    await expect(rows.first()).toBeVisible();
    screens.add(menu);
    for (const row of await rows.all()) screens.add((await row.getAttribute("href")) ?? "");
  }
  for (const path of screens) {
    await visit(page, path);
    await expect(page.locator(".failure"), path).toHaveCount(0);
    await expectAccessible(page);
  }
  await server.api(`DELETE /api${roomUrl}`);
});

test.describe("on a Japanese device", () => {
  test.use({ locale: "ja-JP" });

  test("the app speaks Japanese until told otherwise, and remembers its look", async ({ page, server, chat }) => {
    const bot = await server.createBot("秘書", withoutCli);
    await page.goto(bot.url);
    await expect(page.locator("html")).toHaveAttribute("lang", "ja");
    await chat.send("こんにちは");
    await expect(page.getByRole("alert")).toContainText(/送信できませんでした（HARNESS_\w+）.*CLI.*。/);
    await expect(page.getByRole("alert").locator("[lang=en] code")).toContainText("cursor.com/install");
    await expect(page.locator(".notices a").filter({ hasText: "Cursor" })).toHaveText("Cursorのインストール方法");
    await expect(page.getByRole("heading", { name: "今日" })).toBeVisible();

    await page.goto("/settings/appearance");
    await page.getByLabel("ダーク").check();
    await page.getByLabel("English").check();
    await expect(page.getByRole("heading", { name: "Appearance" })).toBeVisible();
    await page.goto(bot.url);
    await expect(page.getByRole("heading", { name: "Today" })).toBeVisible();
    await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  });
});

test("the first load is within 120 KB gzipped @desk", async ({ page, server, front, chat }) => {
  const bot = await server.createBot("Ops");
  await bot.say("**Hello**");
  await page.goto(front.origin + bot.url);
  await expect(chat.bubbles).toHaveText(["Hello"]);
  await expect(page.getByText("Delete bot")).toBeVisible();

  // The proxy has seen the worker's script too, which the page's own list of requests lacks.
  const files = new Set(front.seen.flatMap((request) => /^GET (\/(?!api\/).*)/.exec(request)?.[1] ?? []));
  let total = 0;
  for (const path of files) {
    const response = await fetch(`http://127.0.0.1:${server.port}${path}`);
    total += gzipSync(await response.arrayBuffer()).length;
  }
  console.log(`The first load is ${total} bytes in ${files.size} files.`);
  expect(total).toBeLessThan(120_000);
});

test("Chromium finds nothing against installing the app @desk", async ({ playwright, launchOptions, server }) => {
  // Installing takes a secure context, which loopback is, and a profile that is not a private one.
  const context = await playwright.chromium.launchPersistentContext("", launchOptions);
  const page = await context.newPage();
  await page.goto(`http://127.0.0.1:${server.port}/`);
  const cdp = await context.newCDPSession(page);
  expect(await cdp.send("Page.getInstallabilityErrors")).toEqual({ installabilityErrors: [] });
  expect((await cdp.send("Page.getAppManifest")).data).toContain("standalone");
  await context.close();
});
