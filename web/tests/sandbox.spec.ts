import { expect, test } from "./kit";

test("the System screen and a new bot's form say what holds a bot @phone", async ({ page }) => {
  await page.goto("/settings/system");
  await expect(page.getByText(/^Bots are (not )?confined$/)).toBeVisible();

  await page.route("**/api/system/sandbox", (route) =>
    route.fulfill({ json: { sandbox: { landlock: 2, gaps: ["signals", "unix_sockets"] } } }),
  );
  await page.reload();
  await expect(page.getByText("Landlock 2")).toBeVisible();
  await expect(page.getByText("A bot can still end this server’s processes.")).toBeVisible();

  await page.route("**/api/system/sandbox", (route) =>
    route.fulfill({ json: { sandbox: { landlock: 0, gaps: ["everything"] } } }),
  );
  await page.goto("/new/bot");
  await page.getByText("Acts freely", { exact: true }).click();
  await expect(page.getByText("No sandbox holds it.")).toBeVisible();
});
