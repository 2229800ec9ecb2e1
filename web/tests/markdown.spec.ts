import { expect, test, withoutCli } from "./kit";

test("Markdown is drawn, Japanese emphasis included, and code can be copied", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops");
  const code = `const long = "${"wide ".repeat(60)}";`;
  await bot.say(
    "これは**「重要」**な点です。詳しくは https://example.com/a、または&amp;`a &amp; b`へ。",
    "| Job | Size |\n|---|--:|\n| Photos | 412 GB |",
    "```ts\n" + code + "\n```",
  );
  await page.goto(bot.url);

  await expect(chat.bubbles.locator("strong")).toHaveText("「重要」");
  await expect(chat.bubbles.getByRole("link")).toHaveAttribute("href", "https://example.com/a");
  await expect(chat.bubbles.first()).toContainText("または&a &amp; bへ。");
  await expect(chat.bubbles.getByRole("cell")).toHaveText(["Photos", "412 GB"]);
  await expect(chat.bubbles.locator(".hljs-keyword")).toHaveText("const");
  expect(await chat.scroller.evaluate((view) => view.scrollWidth - view.clientWidth)).toBe(0);

  await page.getByRole("button", { name: "Copy", exact: true }).click();
  await chat.box.press("ControlOrMeta+V");
  await expect(chat.box).toHaveValue(code);
});

test("HTML, script links and remote images in a message or a name do nothing @desk", async ({ page, server, chat }) => {
  const bot = await server.createBot("<i>Ops</i>");
  const html = '<script>document.title = "taken"</script>\n\n<img src="//remote.invalid/a.png" onerror="x()">';
  await bot.say(
    html,
    "[one](javascript:alert(1)) [two]( JaVaScRiPt:alert(1)) <javascript:alert(1)> [three](data:text/html,x)",
    "[note]: # 'for bots only'",
    "![a chart](http://remote.invalid/b.png)",
    "```html\n<img src=x onerror=x()>\n```",
    `${">".repeat(20_000)} deep`,
    `${"*a ".repeat(100_000)}long`,
  );
  const response = await page.goto(bot.url);

  expect(response?.headers()["content-security-policy"]).toMatch(/^default-src 'self'; img-src 'self' data: blob:/);
  await expect(chat.bubbles).toHaveCount(7);
  await expect(chat.row("for bots only")).toBeVisible();
  await expect(chat.bubbles.first().locator("p")).toHaveText(html.split("\n\n"));
  await expect(chat.bubbles.locator(".hljs-name")).toHaveText("img");
  await expect(chat.bubbles.locator("img, script")).toHaveCount(0);
  await expect(chat.bubbles.getByRole("link")).toHaveText(["a chart"]);
  await expect(page).toHaveTitle("<i>Ops</i> · BellTeam");
});

test("sums, file names and paths show as they were typed @desk", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops", withoutCli);
  const anyones = "2*3*4=24, 2**8 and 2**16, a*b*c, __init__.py and __main__.py";
  const owners = String.raw`rm src/*/old/*.o, _private_, ~/a~, \\nas\_share\*.txt, AT&amp;T`;
  await bot.say(anyones, "*One* and **2** more");
  for (const text of [anyones, owners, "**Now**, run `ls`"]) await bot.send(text).catch(() => {});
  await page.goto(bot.url);

  await expect(chat.bubbles).toHaveText([anyones, "One and 2 more", anyones, owners, "Now, run ls"]);
});
