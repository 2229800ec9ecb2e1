import type { CreateRoomResponse } from "../src/api/schema";
import { expect, test } from "./kit";

test("every way out of an editor asks before it drops what was typed @phone", async ({ page, server }) => {
  const bot = await server.createBot("Clerk");
  const question = page.getByRole("dialog", { name: "Discard your changes?" });
  const prompt = page.getByRole("textbox", { name: "Prompt" });
  const newSchedule = page.getByRole("button", { name: "New schedule" });
  const pane = page.getByRole("complementary");
  const waysOut = [
    () => pane.getByRole("button", { name: "Cancel" }).click(),
    () => pane.getByRole("button", { name: "Back" }).click(),
    () => page.goBack(),
  ];
  await page.goto(`${bot.url}/details`);
  await page.getByRole("link", { name: "Schedules" }).click();

  for (const leave of waysOut) {
    await newSchedule.click();
    await prompt.fill("Half a thought");
    await leave();
    await expect(question).toBeVisible();
    await question.getByRole("button", { name: "Cancel" }).click();
    await expect(prompt).toHaveValue("Half a thought");
    await leave();
    await question.getByRole("button", { name: "Discard" }).click();
    await expect(newSchedule).toBeVisible();
  }

  await newSchedule.click();
  await prompt.fill("Taken back");
  const [unloading] = await Promise.all([
    page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.type())),
    page.evaluate(() => location.reload()),
  ]);
  expect(unloading).toBe("beforeunload");
  await prompt.fill("");
  await page.goBack();
  await expect(newSchedule).toBeVisible();
  // No editor and no question has left a step behind.
  await page.goBack();
  await expect(page).toHaveURL(`${bot.url}/details`);
});

test("a link asks before it leaves a form, and Escape before it closes one @desk", async ({ page, server }) => {
  const bot = await server.createBot("Clerk");
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Desk", memberIds: [bot.id] });
  const question = page.getByRole("dialog", { name: "Discard your changes?" });
  await page.goto(`${bot.url}/edit`);
  await page.getByLabel("Role").fill("Half a thought");
  await page.getByRole("navigation").getByRole("link", { name: "Desk" }).click();
  await expect(page).toHaveURL(`${bot.url}/edit`);
  await question.getByRole("button", { name: "Discard" }).click();
  await expect(page).toHaveURL(`/rooms/${room.id}`);

  await page.goto(`/rooms/${room.id}/surface`);
  await page.getByRole("button", { name: /^Add/ }).first().click();
  const title = page.getByRole("dialog").getByLabel("Title");
  await title.fill("Half a title");
  await page.keyboard.press("Escape");
  await question.getByRole("button", { name: "Cancel" }).click();
  await expect(title).toHaveValue("Half a title");
  await page.keyboard.press("Escape");
  await question.getByRole("button", { name: "Discard" }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await server.api(`DELETE /api/rooms/${room.id}`);
});

test("Back closes a dialog and stays on the screen, and the next Back leaves @phone", async ({ page, server }) => {
  const bot = await server.createBot("Clerk");
  const dialog = page.getByRole("dialog");
  // This is the first screen of the tab, so there is no step of the app's to go back to.
  await page.goto("/");
  await page.getByRole("button", { name: "Search messages" }).click();
  await expect(dialog).toBeVisible();
  await page.goBack();
  await expect(dialog).toBeHidden();

  await page.getByRole("link", { name: "Clerk" }).click();
  await page.getByRole("button", { name: "Details" }).click();
  for (const close of [() => page.goBack(), () => dialog.getByRole("button", { name: "Cancel" }).click()]) {
    await page.getByRole("button", { name: "Delete bot" }).click();
    await expect(dialog).toBeVisible();
    await close();
    await expect(dialog).toBeHidden();
    await expect(page).toHaveURL(`${bot.url}/details`);
  }
  await page.goBack();
  await expect(page).toHaveURL(bot.url);
  await page.goForward();
  await expect(page.getByRole("button", { name: "Delete bot" })).toBeVisible();
  await page.getByRole("complementary").getByRole("button", { name: "Back" }).click();
  await page.getByRole("main").getByRole("button", { name: "Back" }).click();
  await expect(page).toHaveURL("/");
  await page.goBack();
  await expect(page).toHaveURL("about:blank");
});
