import { expect, test } from "./kit";
import { Server } from "./kit/server";

const token = "4200000001:stand-in_token_stand-in_token_stand";

test.use({ paired: false });

test("the owner pairs a Telegram account, finds it among what is let in, and unpairs it @phone", async ({ page }) => {
  const server = await Server.startWithTelegram();
  const origin = `http://bellteam.local:${server.port}`;
  try {
    await server.pair(page);
    await page.goto(`${origin}/settings/telegram`);
    const field = page.getByLabel("Bot token");
    await field.fill(token + "x");
    await page.getByRole("button", { name: "Connect" }).click();
    await expect(page.getByText(/Telegram does not accept the bot's token/)).toBeVisible();
    await field.fill(token);
    await page.getByRole("button", { name: "Connect" }).click();

    const code = await page.getByRole("group", { name: "Pairing code" }).locator("code").innerText();
    await fetch(server.telegram, { method: "POST", body: code });
    await expect(page.getByText("Paired", { exact: true })).toBeVisible();

    await page.goto(`${origin}/settings/devices`);
    await page.getByRole("link", { name: "@owner" }).click();
    await page.getByRole("button", { name: "Unpair" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Unpair" }).click();
    await page.getByRole("button", { name: /Pair an account/ }).click();
    await expect(page.getByRole("group", { name: "Pairing code" })).not.toContainText(code);

    await page.getByRole("button", { name: "Switch Telegram off" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Switch off" }).click();
    await expect(field).toHaveValue("");

    await page.goto(`${origin}/settings/system`);
    await expect(page.getByText("The Telegram account @owner was paired")).toBeVisible();
    await expect(page.getByText("The Telegram account @owner was unpaired")).toBeVisible();
  } finally {
    await server.stop();
  }
});
