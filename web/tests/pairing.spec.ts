import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

test.use({ paired: false });

test("a new browser shows a code, is approved from a paired one, and is out once revoked @phone", async ({
  page,
  browser,
  baseURL,
  server,
}) => {
  const bot = await server.createBot("Ops");
  await bot.say("Only for the owner");
  await page.goto(bot.url);
  const shown = page.getByRole("status").getByText(/^\w{4}-\w{4}$/);
  const code = await shown.innerText();
  await page.getByText("Docker", { exact: true }).click();
  await expect(page.getByText(`docker compose exec bellteam bellteam device approve ${code}`)).toBeVisible();
  await expectAccessible(page);
  await page.reload();
  await expect(shown).toHaveText(code);

  const other = await browser.newPage({ baseURL, locale: "ja-JP" });
  await other.goto(`/settings/devices${server.newLink().hash}`);
  await other.getByRole("button", { name: "端末をペアリング" }).click();
  await expect(other).toHaveURL("/settings/devices");
  await other.getByLabel("コード").fill("AAAA-AAAA");
  await other.getByRole("button", { name: "次へ" }).click();
  await expect(other.getByRole("alert")).toContainText("このコードを表示している端末はありません");
  await other.getByLabel("コード").fill(code.toLowerCase());
  await other.getByRole("button", { name: "次へ" }).click();
  await other.getByRole("button", { name: "ペアリング", exact: true }).click();
  await expect(page.getByRole("main").getByText("Only for the owner")).toBeVisible();

  await page.goto("/settings/devices");
  const name = await page
    .locator(".cluster", { hasText: "This device" })
    .evaluate((row) => row.firstChild?.textContent);
  await other.getByRole("button", { name: `「${name}」を取り消す` }).click();
  await other.getByRole("dialog").getByRole("button", { name: "取り消す" }).click();
  await expect(page.getByRole("heading", { name: "Pair this device" })).toBeVisible();

  await other.getByRole("button", { name: "ログアウト" }).click();
  await other.getByRole("dialog").getByRole("button", { name: "ログアウト" }).click();
  await expect(other.getByRole("heading", { name: "この端末をペアリング" })).toBeVisible();
  await other.close();
});

test("a page on another port of the host gets nothing that lets it in @desk", async ({ page, context, server }) => {
  const bot = await server.createBot("Ops");
  await bot.say("Only for the owner");
  const link = server.newLink().hash;
  await page.goto(bot.url + link);
  await expect(page.getByRole("main").getByText("Only for the owner")).toBeVisible();
  expect(await context.cookies()).toEqual([]);

  let sent: IncomingHttpHeaders = {};
  const neighbour = createServer(({ headers }, response) => {
    sent = headers;
    response.writeHead(200, { "Content-Type": "text/html", "Set-Cookie": "token=bt_PLANTED" }).end("A bot's page");
  });
  await once(neighbour.listen(0, "127.0.0.1"), "listening");
  await page.goto(`http://bellteam.local:${(neighbour.address() as AddressInfo).port}/`);
  expect(sent.authorization).toBeUndefined();
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
  neighbour.close().closeAllConnections();

  // What the browser sends by itself is not enough, and the neighbour's cookie does no harm.
  expect((await page.goto(`/api${bot.url}/export`))?.status()).toBe(401);
  await page.goto(bot.url);
  await expect(page.getByRole("main").getByText("Only for the owner")).toBeVisible();

  await page.evaluate(() => localStorage.clear());
  await page.goto(bot.url + link);
  await expect(page.getByRole("note")).toContainText("This link has been used");
});
