import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

test("what a bot is given shows under Access, where it is added and revoked @phone", async ({ page, server }) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "photos-")));
  // No answer to a card needs a CLI here.
  const [mio, ren] = [
    await server.createBot("Mio", { harness: "cursor" }),
    await server.createBot("Ren", { harness: "cursor" }),
  ];
  await ren.call("request_secret", { toolId: "mail", label: "Mail password", message: "To read mail" });
  const secret = (await ren.items()).find((item) => item.secret_request)?.id;
  await server.api(`POST /api/secret-requests/${secret}/submit`, { value: "not-a-real-key" });
  await mio.call("request_access", { folder, write: true, reason: "To sort your photos." });

  await page.goto(mio.url);
  const card = page.getByRole("group", { name: "Mio asks for permission" });
  await expect(card).toContainText(new RegExp(`Read and change a folder.*To sort your photos.*${folder}`));
  await card.getByRole("button", { name: "Allow" }).click();
  await expect(card).toContainText("Allowed");

  const studio = { name: "Studio", memberIds: [mio.id, ren.id] };
  const { room } = await server.api<{ room: { id: string } }>("POST /api/rooms", studio);
  await page.goto(`${mio.url}/access`);
  const dialog = page.getByRole("dialog");
  await page.getByRole("button", { name: "Add a secret" }).click();
  await expect(dialog).toContainText("asked for by Ren");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await page.getByRole("button", { name: "Add a chat" }).click();
  await dialog.getByRole("button", { name: "Ren" }).click();
  await page.getByRole("button", { name: "Add a folder" }).click();
  await dialog.getByLabel("Path on the server").fill(server.root);
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await expect(dialog.getByRole("alert")).toContainText("BellTeam's data");
  await dialog.getByLabel("Path on the server").fill("/var/log");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  const revokes = page.getByRole("button", { name: /^Revoke/ });
  await expect(revokes).toHaveCount(5);
  await expectAccessible(page);

  for (const left of [4, 3, 2, 1, 0]) {
    await revokes.first().click();
    await expect(revokes).toHaveCount(left);
  }
  expect(await server.api(`GET /api${mio.url}/access`)).toMatchObject({ chats: [] });
  expect(await server.api("GET /api/rooms")).toMatchObject({
    rooms: expect.arrayContaining([expect.objectContaining({ name: "Studio", memberIds: [ren.id] })]),
  });
  await server.api(`DELETE /api/secrets/${secret}`);
  await server.api(`DELETE /api/rooms/${room.id}`);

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
