import { expect, test } from "./kit";

test.afterEach(({ server }) => server.api("PATCH /api/control", { paused: false, chainLimit: 30 }));

test("one tap stops a turn, and its cost shows under Usage @phone", async ({ page, server, chat }) => {
  const bot = await server.createBot("Research");
  await page.goto(bot.url);
  await chat.send("[[say Reading.]] [[hold stopped]]");
  await expect(chat.bubbles.last()).toHaveText("Reading.");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("button", { name: "Resend" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();

  await page.goto("/settings/usage");
  await expect(page.getByText(/^Turns in the last 30 days: \d+$/)).toBeVisible();
  await expect(page.locator(".row").filter({ hasText: "Research" })).toHaveText("Research1");
});

test("what a pause or the loop brake holds says why, and can be cancelled @desk", async ({ page, server, chat }) => {
  const [sender, bot] = [await server.createBot("Planner"), await server.createBot("Writer")];
  await page.goto(bot.url);
  await page.getByRole("button", { name: "Pause the team" }).click();
  await expect(page.getByText("Only your own messages go.")).toBeVisible();
  await sender.call("sendmessage", { target: bot.id, message: "later" });
  await expect(chat.row("Heard from Planner")).toContainText("The team is paused");
  await chat.row("Heard from Planner").getByRole("button", { name: "Cancel" }).click();
  await expect(chat.row("Heard from Planner").getByRole("img", { name: "Failed" })).toBeVisible();
  await page.getByRole("status").getByRole("button", { name: "Resume" }).click();

  await page.goto("/settings/control");
  await page.getByLabel("Loop brake").fill("1");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved")).toBeVisible();
  const tell = (message: string) => `[[tool sendmessage ${JSON.stringify({ target: bot.id, message })}]]`;
  await sender.send(tell("one") + tell("two"));
  await expect(page.getByText("Planner to Writer: two")).toBeVisible();
  await page.goto(bot.url);
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(chat.bubbles.last()).toHaveText("echo: two");
});
