import { expect, test } from "./kit";

test("a form's error names a field by its label @phone", async ({ page, server }) => {
  await page.goto("/settings/profile");
  await page.getByLabel("X profile").fill("https://example.com/me");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("“X profile” must be empty")).toBeVisible();

  const bot = await server.createBot("Counter");
  await page.goto(`${bot.url}/allowance`);
  await page.getByLabel("Turns a day").fill("-1");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("“Turns a day” must be a number")).toBeVisible();
});

test("a schedule's message shows without the tag that is meant for bots @desk", async ({ page, server, chat }) => {
  const bot = await server.createBot("Nightly");
  const { schedule } = await server.api<{ schedule: { id: string } }>(`POST /api${bot.url}/schedules`, {
    name: "Backup",
    kind: "once",
    at: "2099-01-01T00:00:00Z",
    command: "exit 3",
  });
  await server.api(`POST /api${bot.url}/schedules/${schedule.id}/run`);
  await page.goto(bot.url);
  await expect(chat.bubbles.last()).toHaveText(/^“Backup” failed/);
  await expect(page.locator(".entry")).toContainText("“Backup” failed");
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("textbox").fill("backup");
  await expect(page.getByRole("dialog").getByRole("link")).toContainText("failed");
  await expect(page.locator("body")).not.toContainText(schedule.id);

  // Nor does an error give its id.
  await page.goto(`${bot.url}/schedules`);
  await page.getByRole("article", { name: "Backup" }).getByRole("button", { name: "Edit" }).click();
  await server.api(`DELETE /api${bot.url}/schedules/${schedule.id}`);
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("This schedule is gone")).toBeVisible();
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP" });

  test("an extra seat's stop, and an archived room's card, say what happened @desk", async ({ page, server, chat }) => {
    const bot = await server.createBot("ミオ", { harness: "codex" });
    const { room } = await server.api<{ room: { id: string } }>("POST /api/rooms", {
      name: "台所",
      memberIds: [bot.id],
    });
    const { seat } = await server.api<{ seat: { id: string } }>(`POST /api${bot.url}/seats`, { roomIds: [room.id] });
    await server.api(`POST /api/rooms/${room.id}/messages`, { message: "[[hold cooking]]" });
    await fetch(`${server.model}/hold/cooking`);
    await server.api(`POST /api${bot.url}/seats/${seat.id}/stop`);
    await page.goto(bot.url);
    await expect(chat.bubbles.last()).toHaveText("追加の席の作業を停止しました。");
    await expect(page.locator(".entry").filter({ hasText: "追加の席の作業を停止しました。" })).toBeVisible();

    await page.goto(`/rooms/${room.id}`);
    await bot.call("request_secret", { toolId: "oven", label: "鍵", message: "オーブン用", roomId: room.id });
    await server.api(`PATCH /api/rooms/${room.id}`, { status: "archived" });
    await expect(page.getByRole("group", { name: "秘密情報を求めています" })).toContainText("アーカイブされた");
    await server.api(`DELETE /api/rooms/${room.id}`);
  });
});
