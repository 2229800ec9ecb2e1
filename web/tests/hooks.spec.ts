import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

test("a webhook is made, tested, sent to, given a new secret and deleted @phone", async ({ page, server }) => {
  const bot = await server.createBot("Porter");
  await page.goto(`${bot.url}/hooks`);
  await page.getByRole("button", { name: "New webhook" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Door");
  await page.getByRole("textbox", { name: "Prompt" }).fill("Say who is there");
  await page.getByRole("textbox", { name: "Filter" }).fill("state");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText('The filter cannot read "state"');
  await page.getByRole("textbox", { name: "Filter" }).fill("state = open");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save" }).click();

  await expect(page.getByText("Only this machine can reach these URLs")).toBeVisible();
  const card = page.getByRole("article", { name: "Door" });
  const address = card.getByRole("group", { name: "URL" }).locator("code");
  const url = await address.innerText();
  const send = async (body: object) => (await fetch(url, { method: "POST", body: JSON.stringify(body) })).status;
  await card.getByRole("button", { name: "Send a test" }).click();
  const events = card.getByRole("listitem");
  await expect(events).toHaveText([/test.*Delivered/]);
  expect(await send({ state: "shut" })).toBe(202);
  expect(await send({ state: "open", who: "<b>Ren</b> ![](x.png)" })).toBe(202);
  await expect(events).toHaveText([/Delivered/, /Ignored.*state = open/, /Delivered/]);
  await events.first().getByText("What was sent").click();
  await expect(events.first().getByRole("region")).toContainText("<b>Ren</b>");
  await expectAccessible(page);

  await events.first().getByRole("link", { name: "Open the message" }).click();
  await page.getByText("What was sent to Door (untrusted)").click();
  await expect(page.getByRole("main").locator("pre")).toContainText("<b>Ren</b> ![](x.png)");

  await page.goto(`${bot.url}/hooks`);
  await card.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("switch", { name: "Require a signature" }).check();
  await page.getByRole("button", { name: "Save" }).click();
  await card.getByRole("button", { name: "Show the URL" }).click();
  await expect(card.getByRole("group", { name: "Signing secret" })).toBeVisible();
  expect(await send({ state: "open" })).toBe(401);
  await card.getByRole("button", { name: "Replace the secret" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Replace" }).click();
  await expect(address).not.toHaveText(url);
  expect(await send({ state: "open" })).toBe(404);
  await card.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("No webhooks yet")).toBeVisible();
});
