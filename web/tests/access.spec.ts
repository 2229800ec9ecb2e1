import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

test("what a bot is given shows under Access, where it is added and revoked @phone", async ({ page, server }) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "photos-")));
  // No answer to a card needs a CLI here.
  const [mio, ren] = [await server.createBot("Mio", { harness: "cursor" }), await server.createBot("Ren", { harness: "cursor" })];
  await ren.call("request_secret", { toolId: "mail", label: "Mail password", message: "To read mail" });
  const secret = (await ren.items()).find((item) => item.secret_request)?.id;
  await server.api(`POST /api/secret-requests/${secret}/submit`, { value: "not-a-real-key" });
  await mio.call("request_access", { folder, write: true, reason: "To sort your photos." });

  await page.goto(mio.url);
  const card = page.getByRole("group", { name: "Mio asks for permission" });
  await expect(card).toContainText(new RegExp(`Read and change a folder.*To sort your photos.*${folder}`));
  await page.screenshot({ path: "/tmp/grants_shots/card.png" }); //SHOT
  await card.getByRole("button", { name: "Allow" }).click();
  await expect(card).toContainText("Allowed");

  await page.goto(`${mio.url}/access`);
  const dialog = page.getByRole("dialog");
  await page.getByRole("button", { name: "Add a secret" }).click();
  await expect(dialog).toContainText("asked for by Ren");
  await page.screenshot({ path: "/tmp/grants_shots/secret.png" }); //SHOT
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await page.getByRole("button", { name: "Add a chat" }).click();
  await dialog.getByRole("button", { name: "Ren" }).click();
  await page.getByRole("button", { name: "Add a folder" }).click();
  await dialog.getByLabel("Path on the server").fill(server.root);
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await expect(dialog.getByRole("alert")).toContainText("BellTeam's data");
  await page.screenshot({ path: "/tmp/grants_shots/folder.png" }); //SHOT
  await dialog.getByLabel("Path on the server").fill("/var/log");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  const revokes = page.getByRole("button", { name: /^Revoke/ });
  await expect(revokes).toHaveCount(4);
  await expectAccessible(page);
  await page.setViewportSize({ width: 390, height: 1500 }); //SHOT
  await page.screenshot({ path: "/tmp/grants_shots/access.png" }); //SHOT
  { const c = await page.context().browser()!.newContext({ locale: "ja-JP", viewport: { width: 390, height: 1500 }, storageState: await page.context().storageState() }); const p = await c.newPage(); await p.route("**/api/system/sandbox", (r) => r.fulfill({ json: { sandbox: { landlock: 2, gaps: ["signals", "unix_sockets"] } } })); await p.goto(page.url()); await p.getByText("Mail password").waitFor(); await p.screenshot({ path: "/tmp/grants_shots/ja.png" }); await c.close(); } //SHOT

  for (const left of [3, 2, 1, 0]) {
    await revokes.first().click();
    await expect(revokes).toHaveCount(left);
  }
  expect(await server.api(`GET /api${mio.url}/access`)).toMatchObject({ chats: [] });
  await server.api(`DELETE /api/secrets/${secret}`);

  const full = page.getByRole("switch", { name: "Full access to this server" });
  await full.click();
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(full).not.toBeChecked();
  await full.click();
  await dialog.getByRole("button", { name: "Give full access" }).click();
  await expect(page.getByText("This bot has no sandbox.")).toBeVisible();
  expect(await server.api(`GET /api${mio.url}`)).toMatchObject({ bot: { confined: false, folders: [] } });
  rmSync(folder, { recursive: true });
});
