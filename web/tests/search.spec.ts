import { expect, test } from "./kit";

test("Ctrl+K finds a message, and opens the conversation at it @desk", async ({ page, server, chat }) => {
  const bot = await server.createBot("Archive");
  const notes = (from: number, count: number) => Array.from({ length: count }, (_, n) => `Note ${from + n}`);
  // A row's text goes on with its time, so that "Note 7" at 2:09 would pass for "Note 72".
  const note = (n: number) => chat.scroller.getByText(`Note ${n}`, { exact: true });
  await bot.say(...notes(0, 8), "猫の <b>budget</b> (draft)", ...notes(8, 65));
  await page.goto("/");
  await expect(page.getByRole("link", { name: "Archive" })).toBeVisible();

  await page.keyboard.press("Control+k");
  const search = page.getByRole("dialog", { name: "Search messages" });
  const [box, hits] = [search.getByRole("textbox"), search.getByRole("link")];
  await expect(box).toBeFocused();
  await box.fill("note");
  await search.getByRole("button", { name: "Show more" }).click();
  await expect(hits).toHaveCount(40);
  await box.fill("猫 (draft");
  await expect(hits).toHaveText([/Archive.*猫の <b>budget<\/b> \(draft\)/]);
  await expect(search.locator("mark")).toHaveText(["猫", "(draft"]);
  await box.press("Enter");

  await expect(page.locator("[data-linked]")).toContainText("budget");
  await expect(page.locator("[data-linked]")).toBeInViewport();
  await expect(note(7)).toBeInViewport();
  await (await chat.details()).getByRole("link", { name: "Schedules" }).click();
  await expect(page).toHaveURL(/schedules$/);
  await expect(page.locator("[data-linked]")).toBeInViewport();
  await page.goBack();
  await expect(note(72)).toHaveCount(0);
  await chat.scroller.evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
  await expect(note(47)).toBeAttached();
  await page.getByRole("button", { name: "Go to the latest message" }).click();
  await expect(note(72)).toBeInViewport();
  await expect(page).toHaveURL(bot.url);
});

test("a hit deep in a long message is scrolled to and marked @phone", async ({ page, server }) => {
  const bot = await server.createBot("Archive");
  const filler = Array.from({ length: 80 }, (_, n) => `Paragraph ${n}`).join("\n\n");
  await bot.say(`${filler}\n\nThe Invoice is due on Friday.\n\n${filler}\n\n~~~js\nconst invoice = 1;\n~~~`, "Later");
  await page.goto("/");
  await page.getByRole("button", { name: "Search messages" }).click();
  await page.getByRole("textbox", { name: "Search messages" }).fill("invoice");
  await page.getByRole("dialog").getByRole("link").click();

  await expect(page.getByText("The Invoice is due on Friday.")).toBeInViewport();
  await expect(page.locator(".hljs-keyword")).toBeAttached();
  const marked = () =>
    page.evaluate(() => [...(CSS.highlights.get("found") ?? [])].map((range) => (range as Range).toString()));
  await expect.poll(marked).toEqual(["Invoice", "invoice"]);
  await page.goBack();
  await expect(page).toHaveURL("/");
});
