import { gzipSync } from "node:zlib";
import { expect, test, withoutCli } from "./kit";
import { expectAccessible } from "./kit/axe";
import { picture } from "./kit/pictures";

test("axe finds nothing serious on any screen, in either theme", async ({ page, server, chat }) => {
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

  const screens: [path: string, landmark: string][] = [
    [`${bot.url}/details`, "Delete bot"],
    [`${bot.url}/screen`, "Driver: direct"],
    ["/settings/profile", "Add a link"],
    ["/settings/appearance", "Dark"],
    ["/settings/trash", "30 days"],
    ["/settings/system", "schedulerd"],
    ["/nowhere", "There is nothing at this address"],
    ["/new/bot", "Way of speaking"],
  ];
  for (const [path, landmark] of screens) {
    // Moving within the page keeps axe loaded.
    await page.evaluate((path) => {
      history.pushState(null, "", path);
      dispatchEvent(new PopStateEvent("popstate"));
    }, path);
    if (await page.getByRole("dialog").count()) await page.keyboard.press("Escape");
    await expect(page.getByText(landmark)).toBeVisible();
    await expectAccessible(page);
  }
  await page.locator("[type=file]").setInputFiles(await picture(page));
  await expect(page.getByRole("dialog")).toBeVisible();
  await expectAccessible(page);
});

test.describe("on a Japanese device", () => {
  test.use({ locale: "ja-JP" });

  test("the app speaks Japanese until told otherwise, and remembers its look", async ({ page, server, chat }) => {
    const bot = await server.createBot("秘書", withoutCli);
    await page.goto(bot.url);
    await expect(page.locator("html")).toHaveAttribute("lang", "ja");
    await chat.send("こんにちは");
    await expect(page.getByRole("alert")).toContainText(/送信できませんでした（HARNESS_\w+）.*CLI.*。/);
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
  await bot.say("```sh\nls\n```");
  await page.goto(front.origin + bot.url);
  await expect(chat.bubbles.locator(".hljs-built_in")).toBeVisible();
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
