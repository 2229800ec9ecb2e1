import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

test("the owner reads, corrects and deletes what a bot remembers @phone", async ({ page, server }) => {
  const bot = await server.createBot("Research");
  await page.goto(`${bot.url}/memory`);
  const pane = page.getByRole("complementary");
  const row = (text: string) => pane.getByRole("button", { name: text });
  const back = pane.getByRole("button", { name: "Back", exact: true });
  await expect(pane.getByText("Nothing here yet")).toBeVisible();

  await bot.call("remember", { content: "<b>Likes</b> tea", kind: "preference" });
  await bot.call("remember", { content: "会議は月曜" });
  await bot.call("record_knowledge", { title: "Backups", content: "Copy it nightly.", scope: "shared" });
  await row("会議は月曜").click();
  await page.goBack();
  await row("会議は月曜").click();
  await back.click();
  await row("<b>Likes</b> tea").click();
  await pane.getByLabel("Text").fill("Likes coffee");
  await pane.getByRole("switch", { name: "Pinned" }).check();
  await expectAccessible(page);
  await row("Save").click();
  await expect(row("Likes coffee")).toContainText(/Preference.*Pinned/);

  await pane.getByLabel("Search").fill("会議");
  await expect(row("Likes coffee")).toBeHidden();
  await row("会議は月曜").click();
  await row("Delete").click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(pane.getByText("Nothing matches")).toBeVisible();

  await pane.getByLabel("Search").fill("");
  await pane.getByText("Notes", { exact: true }).click();
  await pane.getByText("All bots").click();
  await row("Backups").click();
  await expect(pane.getByLabel("Text")).toHaveValue("Copy it nightly.");
  await pane.getByLabel("Text").fill("Copy it weekly.");
  await row("Save").click();
  await expect(row("Backups")).toContainText("Copy it weekly.");
  // The editors have left no steps behind.
  await back.click();
  await expect(row("Delete bot")).toBeVisible();
});
