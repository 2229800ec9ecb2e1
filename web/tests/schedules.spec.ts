import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

test("a schedule is previewed, saved, edited in place, run and deleted", async ({ page, server }) => {
  const bot = await server.createBot("Clerk");
  await page.goto(`${bot.url}/schedules`);
  await page.getByRole("button", { name: "New schedule" }).click();
  await page.getByLabel("Name", { exact: true }).fill("News");
  await page.getByRole("textbox", { name: "Prompt" }).fill("Read the <b>news</b>");
  await page.getByLabel("Repeat").selectOption("On days of the week");
  await expect(page.getByText("On weekdays at 09:00")).toBeVisible();
  for (const day of ["Tue", "Wed", "Thu"]) await page.getByRole("checkbox", { name: day }).uncheck();
  await page.getByLabel("Time zone").fill("Europe/Berlin");
  await expect(page.getByText("Every Mon, Fri at 09:00 (Europe/Berlin)")).toBeVisible();
  const preview = page.getByRole("list", { name: "Next runs" }).getByRole("listitem");
  await expect(preview).toHaveText(Array.from({ length: 5 }, () => /^(Mon|Fri), .*09:00$/));
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save" }).click();

  const card = page.getByRole("article", { name: "News" });
  await expect(card).toContainText("Read the <b>news</b>");
  await card.getByRole("button", { name: "Edit" }).click();
  await expect(page.getByRole("checkbox", { checked: true })).toHaveCount(2);
  await page.getByLabel("Repeat").selectOption("Cron expression");
  await page.getByLabel("Expression", { exact: true }).fill("0 9 30 2 *");
  await expect(page.getByRole("complementary").getByRole("note")).toContainText("is never due");
  await page.getByLabel("Expression", { exact: true }).fill("0 9 L * *");
  await page.getByRole("radio", { name: "Command" }).check();
  await page.getByRole("textbox", { name: "Command" }).fill("echo no disk; exit 2");
  await page.getByRole("button", { name: "Save" }).click();

  await expect(card).toContainText("On the last day of every month at 09:00");
  await card.getByRole("button", { name: "Run now" }).click();
  await expect(card.getByRole("listitem")).toContainText("exit status 2");
  await card.getByText("Output").click();
  await expect(card.getByRole("region", { name: "Output" })).toHaveText("no disk");
  await card.getByRole("switch").uncheck();
  await expect(card.getByText("Off", { exact: true })).toBeVisible();
  await card.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("No schedules yet")).toBeVisible();
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP" });

  test("what a bot schedules shows at once, in words @desk", async ({ page, server }) => {
    const bot = await server.createBot("Clerk");
    await page.goto(`${bot.url}/schedules`);
    await expect(page.getByText("予定はまだありません")).toBeVisible();
    const window = { kind: "interval_hours", intervalHours: 3, startHour: 22, endHour: 5 };
    await bot.call("set_schedule", { ...window, prompt: "見回り" });
    await expect(page.getByRole("article", { name: "22:00から翌05:00まで3時間おき" })).toContainText("次回");
  });
});

for (const [locale, words] of Object.entries({
  "en-GB": { history: "History", runs: [/Cancelled.*switched off/, /Done late.*Began .*its time had passed/] },
  "ja-JP": { history: "履歴", runs: [/取り消し.*停止されました/, /遅れて完了.*時刻を過ぎていたため/] },
})) {
  test.describe(locale, () => {
    test.use({ locale });

    test("the history says why a run was late or cancelled @phone", async ({ page, server }) => {
      const bot = await server.createBot("Clerk");
      const all = `/api/bots/${bot.id}/schedules`;
      const overdue = { name: "Export", kind: "once", at: "2020-01-01T09:00:00Z", command: "true" };
      const { schedule } = await server.api<{ schedule: { id: string } }>(`POST ${all}`, overdue);
      await page.goto(`${bot.url}/schedules`);
      const card = page.getByRole("article", { name: "Export" });
      await card.getByRole("button", { name: words.history }).click();
      await expect(card.getByRole("listitem")).toHaveText(words.runs.slice(1));

      await server.api("PATCH /api/control", { paused: true });
      try {
        await server.api(`PUT ${all}/${schedule.id}`, { ...overdue, at: "2020-01-02T09:00:00Z" });
        await expect(card.getByRole("listitem").first()).toContainText(/paused|一時停止中/);
        await card.getByRole("switch").uncheck();
        await expect(card.getByRole("listitem")).toHaveText(words.runs);
      } finally {
        await server.api("PATCH /api/control", { paused: false });
      }
    });
  });
}
