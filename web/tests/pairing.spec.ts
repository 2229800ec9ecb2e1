import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";
import { Server } from "./kit/server";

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

test("the first browser comes in though its answer is lost, and sees what else is let in @desk", async ({ page }) => {
  const server = await Server.start("--bot-folder", tmpdir());
  const origin = `http://bellteam.local:${server.port}`;
  try {
    // The first run lets this in with no token, so it belongs to no device.
    const keys = {
      p256dh: createECDH("prime256v1").generateKeys("base64url"),
      auth: randomBytes(16).toString("base64url"),
    };
    await fetch(`http://127.0.0.1:${server.port}/api/notifications/browsers`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ endpoint: "https://push.example.com/old", keys, server: origin, name: "Old phone" }),
    });
    await page.route(
      "**/api/pairing",
      async (route) => {
        await server.api("POST /api/pairing", route.request().postDataJSON() as object);
        await route.abort();
      },
      { times: 1 },
    );
    await page.goto(`${origin}/settings/devices`);
    await expect(page.getByText("This device", { exact: true })).toBeVisible();
    expect(await server.api("GET /api/devices")).toMatchObject({ devices: [{}] });

    await page.getByRole("button", { name: "Stop notifying “Old phone”" }).click();
    await expect(page.getByText("Notified without pairing")).toBeHidden();
    expect(await server.api("GET /api/notifications/devices")).toEqual({ devices: [] });

    const bot = await server.createBot("Ops");
    await page.goto(`${origin}${bot.url}/access`);
    await expect(page.getByText("Set by --bot-folder")).toBeVisible();
  } finally {
    await server.stop();
  }
});
