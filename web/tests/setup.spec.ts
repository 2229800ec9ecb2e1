import { expect, test as base } from "./kit";
import { expectAccessible } from "./kit/axe";
import { Server } from "./kit/server";

// A data folder has only one first run, so each test has a server of its own.
const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  server: async ({}, use) => {
    const server = await Server.startNew();
    await use(server);
    await server.stop();
  },
});

test.use({ paired: false });

test("a newcomer goes from an empty data folder to the guide's first answer @phone", async ({ page, server, chat }) => {
  await page.goto("/");
  await expect(page.getByRole("heading", { name: "Welcome to BellTeam" })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("switch", { name: "Trust every device on my network" }).click();
  await expect.poll(() => server.api("GET /api/devices")).toMatchObject({ devices: [{}], trustNetwork: true });

  await page.getByRole("button", { name: /^OpenCode/ }).click();
  await expect(page.getByText("npm install -g opencode-ai")).toBeVisible();
  await page.getByRole("button", { name: "Choose another AI" }).click();
  await page.getByRole("button", { name: /^Codex/ }).click();
  await expect(page.getByText("BELL-TEAM1")).toBeVisible();
  await page.getByRole("button", { name: "Choose another AI" }).click();
  await page.getByRole("button", { name: /^Claude Code/ }).click();
  const link = page.getByRole("link", { name: "Open the sign-in page" });
  await expect(link).toHaveAttribute("href", /^https:\/\/claude\.ai\/oauth\/authorize/);

  // A phone may drop the page while its owner is at the provider's.
  await page.reload();
  const code = page.getByLabel("Paste the code");
  await code.fill("wrong#state");
  await code.press("Enter");
  await expect(page.getByRole("alert")).toContainText("wasn't accepted");
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
  await code.fill("granted#state");
  await page.getByRole("button", { name: "Continue" }).click();

  await expect(page).toHaveURL("/bots/bot-guide");
  await expect(chat.bubbles).toHaveText([/^echo: .*greet them.*language is en/]);
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP" });

  test("the guide can be skipped, and a notice leads to signing in @desk", async ({ page, server, chat }) => {
    await page.goto("/");
    await page.getByRole("button", { name: "案内を使わず、自分でBotを作る" }).click();
    await expect(page).toHaveURL("/new/bot");

    const bot = await server.createBot("Mio", { harness: "codex" });
    await page.goto(bot.url);
    await chat.send("hello");
    await expect(chat.row("hello").getByRole("link", { name: "認証する" })).toBeVisible();
    await page.getByRole("log", { name: "お知らせ" }).getByRole("link", { name: "Codexを認証する" }).click();

    const codex = page.getByRole("region", { name: "Codex" });
    await expect(codex).toContainText("未認証");
    expect(await server.api("GET /api/owner")).toMatchObject({ owner: { name: "オーナー" } });
    await codex.getByRole("button", { name: "APIキーを使う" }).click();
    await codex.getByLabel("APIキー").fill("sk-browser-test");
    await codex.getByRole("button", { name: "キーを保存" }).click();
    await expect(codex).toContainText("認証済み");

    // Now there is a login to lose, so Codex warns first.
    await codex.getByRole("button", { name: "認証し直す" }).click();
    await expect(page.getByRole("dialog")).toContainText("今の認証が消える");
    await page.getByRole("dialog").getByRole("button", { name: "キャンセル" }).click();

    await page.goto(bot.url);
    await page.getByRole("button", { name: "再送" }).click();
    await expect(chat.bubbles.last()).toHaveText("echo: hello");
    await expect(page.getByRole("log", { name: "お知らせ" })).toBeEmpty();
  });
});
