import type { Locator } from "@playwright/test";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

/** A pointer has the buttons beside the message, and a finger has them in a menu. */
async function act(row: Locator, name: string, hasTouch: boolean) {
  if (!hasTouch) return row.getByRole("button", { name, exact: true }).click();
  await row.getByRole("button", { name: "Reply, forward or copy" }).tap();
  await row.getByRole("dialog").getByRole("button", { name }).tap();
}

test("a message is replied to, found from its quote, and forwarded", async ({ page, server, chat, hasTouch }) => {
  const mio = await server.createBot("Mio");
  const ren = await server.createBot("Ren");
  await mio.say("The **train** leaves at nine.", "Long. ".repeat(600));
  await page.goto(mio.url);
  const original = chat.row("leaves at nine").first();

  await act(original, "Reply", hasTouch);
  await expect(chat.box).toBeFocused();
  await page.reload();
  await expect(page.locator(".draft-quote")).toHaveText("Replying to MioThe train leaves at nine.");
  await chat.send("Which platform?");
  await expect(chat.bubbles.last()).toHaveText("echo: Which platform?");
  await expect(page.locator(".draft-quote")).toBeHidden();
  await expect(original).not.toBeInViewport();
  await chat.scroller.getByRole("link", { name: "Mio The train leaves at nine." }).click();
  await expect(original).toBeInViewport();
  await expect(original).toHaveAttribute("data-linked");

  await act(original, "Forward", hasTouch);
  await page.getByRole("dialog").getByRole("button", { name: "Ren" }).click();
  await expect(page).toHaveURL(ren.url);
  await expect(page.locator(".draft-quote")).toContainText("Forwarding from Mio");
  await chat.sendButton.click();
  await expect.poll(ren.items.bind(ren)).toMatchObject([{ message: "", quote: { sender: { id: mio.id } } }, {}]);
  await expectAccessible(page);
  await chat.scroller.getByRole("link", { name: "Forwarded from Mio" }).click();
  await expect(original).toHaveAttribute("data-linked");
});

test("Enter sends once this device is set so, unless it completes a name @desk", async ({ page, server, chat }) => {
  const mio = await server.createBot("Mio");
  const { room } = await server.api<{ room: { id: string } }>("POST /api/rooms", { name: "Desk", memberIds: [mio.id] });
  await page.goto("/settings/appearance");
  await page.getByRole("switch", { name: "Enter sends" }).check();
  await page.goto(`/rooms/${room.id}`);

  await chat.box.pressSequentially("@Mi");
  await expect(page.getByRole("option", { name: "Mio" })).toBeVisible();
  await chat.box.press("Enter");
  await chat.box.press("Shift+Enter");
  await chat.box.pressSequentially("hello");
  await expect(chat.box).toHaveValue("@Mio \nhello");
  await chat.box.press("Enter");
  await expect(chat.bubbles).toHaveCount(2);

  await chat.row("echo:").getByRole("button", { name: "Reply", exact: true }).press("Enter");
  await expect(page.locator(".draft-quote")).toContainText("Replying to Mio");
  await expect(chat.box).toBeFocused();
  await chat.box.press("Escape");
  await expect(page.locator(".draft-quote")).toBeHidden();
  await server.api(`DELETE /api/rooms/${room.id}`);
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP", timezoneId: "Asia/Tokyo" });

  test("the status line says until when a bot is at its limit @phone", async ({ page, server }) => {
    const mio = await server.createBot("ミオ");
    await page.clock.setFixedTime("2027-01-01T03:00:00Z");
    let limitedUntil: string | undefined = "2027-01-01T05:00:00Z";
    const { bots } = await server.api<{ bots: object[] }>("GET /api/bots");
    await page.route("**/api/bots?*", (route) => route.fulfill({ json: { bots: [{ ...bots[0], limitedUntil }] } }));
    await page.goto(mio.url);
    await expect(page.getByRole("main").getByText("14:00まで利用上限")).toBeVisible();
    limitedUntil = undefined;
    await mio.say("こんにちは");
    await expect(page.getByRole("main").getByText("休止中")).toBeVisible();
  });
});
