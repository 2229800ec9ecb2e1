import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./kit";
import { inspect, picture } from "./kit/pictures";

test("a bot's editor shows its character sheet, and crops its avatar", async ({ page, server }) => {
  const bot = await server.createBot("Ops");
  await page.goto(`${bot.url}/edit`);
  const editor = page.getByRole("complementary");
  await editor.getByRole("button", { name: "Character sheet" }).click();
  await expect(page.getByText("None yet. Ask the bot to draw one")).toBeVisible();
  const sheet = await picture(page, { width: 300 });
  writeFileSync(join(server.root, bot.url, "assets", "character-sheet", "front.png"), sheet.buffer);
  await editor.getByRole("button", { name: "Character sheet" }).click();
  const viewer = page.getByRole("dialog", { name: "Image viewer" });
  await expect(viewer.getByRole("img", { name: "Image 1" })).toHaveJSProperty("naturalWidth", 300);
  await viewer.getByRole("button", { name: "Close" }).click();

  await editor.locator("[type=file]").setInputFiles(await picture(page, { width: 600, height: 600 }));
  const cropper = page.getByRole("dialog");
  await cropper.getByLabel("Zoom").fill("3");
  await cropper.locator("canvas").hover({ position: { x: 300, y: 100 } });
  await page.mouse.down();
  await page.mouse.move(0, 400);
  await page.mouse.up();
  await cropper.getByRole("button", { name: "Use image" }).click();
  await expect(cropper).toBeHidden();

  await editor.getByLabel("Role").fill("Keeps the server healthy");
  await editor.getByLabel("Acts freely").check();
  await editor.getByLabel("Position").fill("x".repeat(101));
  await editor.getByRole("button", { name: "Save" }).click();
  await expect(editor.getByRole("alert")).toContainText("100");
  await editor.getByLabel("Position").fill("Home server");
  await server.api(`PATCH /api${bot.url}`, { personality: "Changed elsewhere meanwhile" });
  await editor.getByRole("button", { name: "Save" }).click();

  await expect(editor.getByRole("definition")).toHaveText(["Keeps the server healthy", "Changed elsewhere meanwhile"]);
  expect(await server.api(`GET /api${bot.url}`)).toMatchObject({
    bot: { position: "Home server", permissions: "auto" },
  });
  await expect(editor.locator(".avatar img")).toHaveJSProperty("naturalWidth", 512);
  expect(await inspect(page, `/api${bot.url}/avatar`)).toEqual({
    width: 512,
    height: 512,
    corners: ["blue", "blue", "blue"],
  });
});

test("deleting asks first, and the trash gives the bot back", async ({ page, server, chat }) => {
  const bot = await server.createBot("Archivist");
  await bot.say("Remember me");
  await page.goto(bot.url);
  const remove = (await chat.details()).getByRole("button", { name: "Delete bot" });
  await remove.click();
  await page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
  await expect(remove).toBeFocused();
  await remove.click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("No bots yet")).toBeVisible();
  await page.goto(bot.url);
  await expect(page.getByText("This bot does not exist, or is in the trash")).toBeVisible();
  await expect(page.getByRole("complementary")).toHaveCount(0);

  await page.goto("/settings/trash");
  await page.getByRole("button", { name: "Restore Archivist" }).click();
  await expect(page.getByText("Archivist is back.")).toBeVisible();
  await page.goto(bot.url);
  await expect(chat.bubbles).toHaveText(["Remember me"]);
});

test("the owner edits the profile and the rules, and the first device sets the zone", async ({ page, server }) => {
  await server.api("PATCH /api/owner", { timezone: "", links: [] });
  await page.goto("/");
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Your profile" }).click();
  await expect(page.getByLabel("Time zone")).toHaveValue("Asia/Tokyo");

  await page.getByLabel("About you").fill("Runs a small server");
  await page.getByLabel("GitHub profile").fill("https://example.com/not-github");
  await page.getByRole("button", { name: "Add a link" }).click();
  await page.getByLabel("Name of link 1").fill("Notes");
  await page.getByLabel("URL of link 1").fill("https://example.com/");
  await page.getByLabel("Rules for all your bots").fill("Keep answers short.");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("github.com");
  await page.getByLabel("GitHub profile").fill("");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved")).toBeVisible();

  const links = [{ label: "Notes", url: "https://example.com/" }];
  expect(await server.api("GET /api/owner")).toMatchObject({ owner: { profile: "Runs a small server", links } });
  expect(await server.api("GET /api/user-rules")).toEqual({ text: "Keep answers short.\n" });
});

test("the System screen shows each daemon and its log, and restarts it", async ({ page }) => {
  await page.goto("/settings/system");
  await expect(page.getByRole("main").getByText("Ready", { exact: true })).toHaveCount(6);

  for (const name of ["deliverd", "gateway"]) {
    const daemon = page.getByRole("group", { name });
    await daemon.getByRole("button", { name: `Restart ${name}` }).click();
    await expect(page.getByText(`${name} is ready again.`)).toBeVisible();
    await expect(daemon).toContainText(/\d+ restart/);
    await daemon.getByRole("button", { name: `Log of ${name}` }).click();
    await expect(daemon.getByRole("region")).toContainText(/\d\d:\d\d:\d\d INFO /);
  }
});

test("a notice tells of trouble until it is dismissed", async ({ page, server }) => {
  const bot = await server.createBot("Ops");
  const file = join(server.root, bot.url, "bot.json");
  const sound = readFileSync(file);
  writeFileSync(file, "{ broken");
  await page.goto("/");

  const notice = page.getByRole("log", { name: "Notices" }).getByRole("note").filter({ hasText: bot.id });
  await expect(notice).toContainText("bot.json");
  await notice.getByRole("button", { name: "Dismiss the notice" }).click();
  await expect(notice).toHaveCount(0);
  expect(JSON.stringify(await server.api("GET /api/notices"))).not.toContain(bot.id);

  writeFileSync(file, sound);
  await page.reload();
  await expect(page.getByRole("link", { name: "Ops" })).toBeVisible();
});
