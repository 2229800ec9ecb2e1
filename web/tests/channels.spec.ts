import type { ListChannelsResponse } from "../src/api/schema";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

test.afterEach(async ({ server }) => {
  const { channels } = await server.api<ListChannelsResponse>("GET /api/channels");
  for (const { id } of channels) await server.api(`DELETE /api/channels/${id}`);
});

test("the owner adds a channel, tests it, sees it fail, and deletes it @phone", async ({ page, server, service }) => {
  const bot = await server.createBot("Ops");
  await page.goto("/settings/notifications");
  await page.getByRole("button", { name: "Add a channel" }).click();
  await page.getByLabel("Shoutrrr URL").fill(`${service.origin}/hush4711`);
  await page.getByLabel("Name (optional)").fill("Kitchen");
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await expect(page.getByRole("alert")).toContainText("put generic+ before");
  await expectAccessible(page);
  await page.getByLabel("Shoutrrr URL").fill(`generic+${service.origin}/hush4711`);
  await page.getByRole("button", { name: "Add", exact: true }).click();

  const card = page.getByRole("article", { name: "Kitchen" });
  await card.getByRole("button", { name: "Test" }).click();
  await expect(card).toContainText("Test sent");
  expect(service.bodies).not.toEqual([]);

  await card.getByRole("button", { name: "Edit" }).click();
  await expect(page.getByLabel("Shoutrrr URL")).toBeHidden();
  await page.getByLabel("Address for links").fill("https://bell.example.com");
  await page.getByRole("button", { name: "Save" }).click();
  const withText = card.getByRole("switch", { name: "Include the message’s text" });
  await withText.check();
  await expect(withText).toHaveAttribute("aria-busy", "false");
  await bot.say("The oven is hot");
  await expect.poll(() => service.bodies.join()).toContain(`The oven is hot\nhttps://bell.example.com${bot.url}`);

  service.answer = () => [403, {}];
  await card.getByRole("button", { name: "Test" }).click();
  await expect(card.getByRole("alert")).toContainText("403");
  await expect(card).not.toContainText("Test sent");
  await expectAccessible(page);
  expect(await page.content()).not.toContain("hush4711");

  await card.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(card).toBeHidden();
});
