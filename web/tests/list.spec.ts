import { expect, test, withoutCli } from "./kit";

test("the list goes by last action, and marks what this device has not read", async ({ page, server, browser }) => {
  const ops = await server.createBot("Ops", withoutCli);
  const editor = await server.createBot("エディター", withoutCli);
  await server.createBot("Ledger");
  await editor.say("From before this device came");
  const names = page.locator(".entry-name");
  const unread = page.locator(".entry[data-unread=true] .entry-name");
  await page.goto("/");
  const other = await browser.newPage();
  await server.pair(other);
  await other.goto(page.url());
  await expect(other.locator(".entry")).toHaveCount(3);
  await expect(names.first()).toHaveText("エディター");
  await expect(unread).toHaveCount(0);

  await ops.say("The backup is done");
  await expect(names).toHaveText(["Ops", "エディター", "Ledger"]);
  await expect(unread).toHaveText(["Ops"]);
  await expect(page).toHaveTitle("(1) BellTeam");

  // The owner's own message and a word between bots are actions, but not news. Neither is delivered here.
  await expect(editor.send("From another device")).rejects.toThrow("HARNESS_");
  await expect(names).toHaveText(["エディター", "Ops", "Ledger"]);
  await expect(ops.call("sendmessage", { target: editor.id, message: "Between us" })).rejects.toThrow("HARNESS_");
  await expect(page.getByRole("link", { name: "Between us" })).toHaveCount(2);
  await expect(ops.call("send_user_message", { target: editor.id, message: "Hurry" })).rejects.toThrow("HARNESS_");
  await expect(page.getByRole("link", { name: "Passed on by Ops: Hurry" })).toBeVisible();
  await expect(unread).toHaveText(["Ops"]);

  const order = await names.allTextContents();
  await names.getByText("Ops").click();
  await expect(page.getByRole("main").getByText("The backup is done")).toBeVisible();
  expect(await names.allTextContents()).toEqual(order);
  await ops.say("Read as it arrives");
  await expect(page.getByRole("main").getByText("Read as it arrives")).toBeVisible();
  await page.goBack();
  await page.reload();
  await expect(names).toHaveCount(3);
  await expect(unread).toHaveCount(0);
  await expect(other.locator(".entry[data-unread=true] .entry-name")).toHaveText(["Ops"]);
  await other.close();

  await page.getByRole("searchbox").fill("えでぃ");
  await expect(names).toHaveText(["エディター"]);
  await page.getByRole("searchbox").fill("nobody");
  await expect(page.getByText("No name has “nobody” in it.")).toBeVisible();
});

test("a phone shows one pane at a time, and Back retraces the way @phone", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops");
  const [list, details] = [page.getByRole("navigation"), page.getByRole("complementary")];
  const back = page.getByRole("button", { name: "Back" });
  await page.goto("/");
  await list.getByRole("link", { name: "Ops" }).tap();
  await expect(page).toHaveURL(bot.url);
  await expect(list).toBeHidden();

  // The keyboard takes the lower half of the screen.
  await page.setViewportSize({ width: 390, height: 420 });
  await expect(chat.box).toBeInViewport({ ratio: 1 });
  await page.setViewportSize({ width: 390, height: 844 });

  await (await chat.details()).getByRole("link", { name: "Edit profile" }).tap();
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("Ops");
  await expect(chat.box).toBeHidden();
  await back.tap();
  await expect(details.getByRole("heading", { name: "Details" })).toBeVisible();
  await page.goBack();
  await expect(chat.box).toBeVisible();
  await back.tap();
  await expect(list).toBeVisible();
  await page.goForward();
  await expect(page).toHaveURL(bot.url);

  // Opened by its address, a screen has no history to go back through.
  await page.goto("/settings/trash");
  await back.tap();
  await expect(page).toHaveURL("/settings");
});

test("a desk shows three panes side by side, and works by keyboard @desk", async ({ page, server, chat }) => {
  await server.createBot("Ledger");
  const bot = await server.createBot("Ops");
  await bot.say("First in the list");
  await page.goto("/");
  await expect(page.locator(".entry")).toHaveCount(2);
  for (const key of ["Tab", "Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(page).toHaveURL(bot.url);
  await expect(chat.box).toBeFocused();

  const panes = page.locator(".shell > *");
  await expect(panes).toHaveCount(3);
  const edges = await panes.evaluateAll((all) => all.map((pane) => pane.getBoundingClientRect()));
  expect(edges.map(({ left }) => left)).toEqual([0, edges[0]?.right, edges[1]?.right]);

  await page.getByRole("button", { name: "Close the details" }).click();
  await page.reload();
  await expect(chat.box).toBeVisible();
  await expect(panes).toHaveCount(2);
});

test("a chat that opens at an old message stays unread until its end is shown @desk", async ({ page, server }) => {
  const bot = await server.createBot("Archive");
  await page.goto("/");
  const entry = page.locator(".entry").filter({ hasText: "Archive" });
  await expect(entry).toBeVisible();
  await bot.say(...Array.from({ length: 20 }, (_, n) => `Note ${n}\n\nwith a second line`));
  await expect(entry).toContainText("Note 19");
  const unread = entry.getByRole("img", { name: "Unread" });

  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("textbox").fill("note");
  await page.getByRole("dialog").getByRole("link", { name: "Note 0" }).click();
  await expect(page.locator("[data-linked]")).toBeInViewport();
  await expect(unread).toBeVisible();
  await page.getByRole("button", { name: "Go to the latest message" }).click();
  await expect(unread).toBeHidden();
});
