import { expect, test } from "./kit";

test("a card adds a rule, takes a reason and folds, and Access revokes the rule @phone", async ({
  page,
  server,
  chat,
}) => {
  const bot = await server.createBot("Coder", { permissions: "ask" });
  await page.goto(bot.url);
  await chat.send("[[sh mkdir -v no/such]] [[sh mkdir notes]] [[sh rm -r notes]]");
  const cards = page.getByRole("group", { name: "Coder asks for permission" });
  await page.getByRole("button", { name: "Always allow commands that start with “mkdir”" }).click();
  await expect(cards.first().locator("summary")).toHaveText(/mkdir -v no\/such\s*Exit 1/);
  await expect(cards.first().getByText("Answered on")).toBeHidden();

  await expect(cards.last()).toContainText("rm -r notes");
  await expect(cards.last().getByRole("button", { name: "Always allow" })).toHaveCount(0);
  await page.getByRole("button", { name: "Say why not…" }).click();
  await page.getByLabel("Reason").fill("Keep <b>it</b>.");
  await page.getByRole("button", { name: "Deny" }).click();
  await expect(chat.bubbles.last()).toContainText(/^result: .*reason: Keep/);
  await expect(cards).toHaveCount(2);
  await cards.last().locator("summary").click();
  await expect(page.getByText("Your reason: Keep <b>it</b>.")).toBeVisible();
  await cards.first().locator("summary").click();
  await expect(cards.first().getByText("cannot create directory")).toBeVisible();

  await page.goto(`${bot.url}/access`);
  await page.getByRole("button", { name: "Allow a command" }).click();
  await page.getByLabel("Commands that start with").fill("npm test && rm");
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("one plain command");
  await page.getByLabel("Commands that start with").fill("npm test");
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await page.getByRole("button", { name: /Revoke.*mkdir/ }).click();
  await expect.poll(() => server.api(`GET /api${bot.url}/rules`)).toMatchObject({ rules: [{ prefix: "npm test" }] });
});
