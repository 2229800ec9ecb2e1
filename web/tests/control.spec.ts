import { expect, test } from "./kit";

test.afterEach(({ server }) => server.api("PATCH /api/control", { paused: false, chainLimit: 30 }));

test("one tap stops a turn, and its cost shows under Usage @phone", async ({ page, server, chat }) => {
  const bot = await server.createBot("Research");
  await page.goto(bot.url);
  await chat.send("[[say Reading.]] [[hold stopped]]");
  await expect(chat.bubbles.last()).toHaveText("Reading.");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("button", { name: "Resend" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();

  await page.goto("/settings/usage");
  await expect(page.getByText(/^Turns in the last 30 days: \d+$/)).toBeVisible();
  await expect(page.locator(".row").filter({ hasText: "Research" })).toHaveText("Research1");

  const [bars, readout] = [page.getByRole("figure").getByRole("img"), page.getByRole("figure").getByRole("status")];
  await expect(readout).toHaveText(/: [1-9]\d*$/);
  await bars.nth(3).tap();
  await expect(readout).toHaveText((await bars.nth(3).getAttribute("aria-label")) ?? "a day");
  await page.getByRole("button", { name: "The day after" }).tap();
  await expect(readout).toHaveText((await bars.nth(4).getAttribute("aria-label")) ?? "a day");
});

test("what a pause or the loop brake holds says why, and can be cancelled @desk", async ({ page, server, chat }) => {
  const [sender, bot] = [await server.createBot("Planner"), await server.createBot("Writer")];
  await page.goto(bot.url);
  await page.getByRole("button", { name: "Pause the team" }).click();
  await expect(page.getByText("Only your own messages go.")).toBeVisible();
  await sender.call("sendmessage", { target: bot.id, message: "later" });
  await expect(chat.row("Heard from Planner")).toContainText("The team is paused");
  await chat.row("Heard from Planner").getByRole("button", { name: "Cancel" }).click();
  await expect(chat.row("Heard from Planner").getByRole("img", { name: "Failed" })).toBeVisible();
  await page.getByRole("status").getByRole("button", { name: "Resume" }).click();

  await page.goto("/settings/control");
  await page.getByLabel("Loop brake").fill("1");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved")).toBeVisible();
  const tell = (message: string) => `[[tool sendmessage ${JSON.stringify({ target: bot.id, message })}]]`;
  await sender.send(tell("one") + tell("two"));
  await expect(page.getByText("Planner to Writer: two")).toBeVisible();
  await page.goto(bot.url);
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(chat.bubbles.last()).toHaveText("echo: two");
});

test("a command that the pause holds says so, and is cancelled without its schedule @desk", async ({
  page,
  server,
}) => {
  const bot = await server.createBot("Keeper");
  await server.api("PATCH /api/control", { paused: true });
  await server.api(`POST /api${bot.url}/schedules`, {
    kind: "once",
    at: "2020-01-01T00:00:00Z",
    name: "Tidy",
    command: "true",
  });
  await page.goto(`${bot.url}/schedules`);
  const schedule = page.getByRole("article", { name: "Tidy" });
  await expect(schedule).toContainText("This runs when the owner resumes.");
  await schedule.getByRole("button", { name: "Cancel" }).click();
  await expect(schedule).not.toContainText("Waiting");

  await schedule.getByRole("button", { name: "Run now" }).click();
  await expect(schedule.getByRole("listitem")).toHaveText([/Waiting/, /cancelled this run/]);
  await page.goto("/settings/control");
  await page.locator(".row").filter({ hasText: "Keeper: Tidy" }).getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
});

test("a turn's error shows once, in words @desk", async ({ page, server, chat }) => {
  const bot = await server.createBot("Research", { harness: "codex" });
  await page.goto(bot.url);
  await chat.send("[[error 400]]");
  await expect(page.getByRole("button", { name: "Resend" })).toBeVisible();
  await expect(chat.bubbles.last()).toHaveText("scripted error 400");
  await expect(chat.scroller.getByText("scripted error 400")).toHaveCount(1);
  await expect(page.locator("body")).not.toContainText("AITERM_");
});

test("a new conversation and missing tools are told in BellTeam's own voice", async ({ page, server, chat }) => {
  const bot = await server.createBot("Research", { permissions: "auto" });
  await page.goto(bot.url);
  const damage = `for saved in ~/.claude/projects/*${bot.id}/*.jsonl; do echo broken >>$saved; done`;
  const blockTools = `mkdir -p .claude; echo '{"deniedMcpServers":[{"serverName":"bellteam"}]}' >.claude/settings.json`;
  await chat.send("hello");
  await expect(chat.bubbles.last()).toHaveText("echo: hello");
  await chat.send(`[[sh ${damage}; ${blockTools}; true]] [[say Done.]]`);
  await expect(chat.bubbles.last()).toHaveText("Done.");
  // Other permissions take a new launch.
  await server.api(`PATCH /api${bot.url}`, { permissions: "ask" });

  await chat.send("again");
  await expect(chat.bubbles.last()).toHaveText("echo: again");
  await expect(chat.scroller.locator(".message-remark")).toContainText("A new conversation has begun");
  await page.goto("/");
  const notices = page.getByRole("log", { name: "Notices" });
  await expect(notices).toContainText("did not connect to BellTeam's tools");
  await expect(notices.getByRole("button", { name: /Stop|Restart/ })).toHaveText(["Restart"]);
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP", timezoneId: "Asia/Tokyo" });

  test("a turn's error shows once, with the provider's words below ours @desk", async ({ page, server, chat }) => {
    const bot = await server.createBot("Research");
    await page.goto(bot.url);
    await chat.send("[[error 429]]");
    await expect(chat.bubbles.last()).toContainText(/^AIの利用上限に達しました。.*scripted error 429/s);
    await expect(chat.scroller.getByText("scripted error 429")).toHaveCount(1);
    await expect(page.locator("body")).not.toContainText("AITERM_");
  });

  test("one model's limit names that model @desk", async ({ page }) => {
    const notice = { id: "n", topic: "usage-limit/claude/opus", code: "USAGE_LIMIT", message: "", botId: null };
    const modelLimits = [{ model: "opus", limitedUntil: "2031-03-04T20:30:00.000Z" }];
    const windows = [{ name: "seven_day", model: "opus", usedPercent: 100, resetsAt: null }];
    const subscriptions = [{ harness: "claude", windows, limitedUntil: null, modelLimits }];
    await page.route("**/api/notices", (route) => route.fulfill({ json: { notices: [notice] } }));
    await page.route("**/api/usage*", (route) =>
      route.fulfill({ json: { from: "2031-03-01", to: "2031-03-01", rows: [], allowances: [], subscriptions } }),
    );
    await page.goto("/");
    await expect(page.getByRole("log", { name: "お知らせ" })).toContainText(
      "Claude Code (opus): 上限に達しました。2031/03/05 5:30に再開します。",
    );
    await page.goto("/settings/usage");
    await expect(page.locator(".row").filter({ hasText: "Claude Code (opus)" })).toHaveText([/今すぐ試す/, /7日/]);
  });

  // The Go tests have real CLIs meet their limits. Here the two answers are given, to fix the time.
  test("a usage limit's notice gives the reset in the owner's words and zone @desk", async ({ page }) => {
    const notice = { id: "n", topic: "usage-limit/claude", code: "USAGE_LIMIT", message: "In English.", botId: null };
    const plan = { harness: "claude", windows: [], limitedUntil: "2031-03-04T20:30:00.000Z" };
    await page.route("**/api/notices", (route) => route.fulfill({ json: { notices: [notice] } }));
    await page.route("**/api/usage?*", (route) => route.fulfill({ json: { subscriptions: [plan] } }));
    await page.goto("/");
    await expect(page.getByRole("log", { name: "お知らせ" })).toContainText(
      "Claude Code: 上限に達しました。2031/03/05 5:30に再開します。",
    );
  });
});
