import type { CreateKeyResponse, CreateRoomResponse, ListRoomsResponse } from "../src/api/schema";
import { expect, test } from "./kit";

test("a person accepts an invitation, and talks with the owner in the stream @desk", async ({
  page,
  browser,
  server,
  chat,
}) => {
  const bot = await server.createBot("Planner");
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Voyage", memberIds: [bot.id] });
  const { key } = await server.api<CreateKeyResponse>("POST /api/keys", { label: "mika" });
  const [dialog, team] = [page.getByRole("dialog"), page.getByRole("region", { name: "Acme" })];

  await page.goto("/settings/teams");
  await page.getByLabel("Team's name").fill("Acme");
  await page.getByRole("button", { name: "Create a team" }).click();
  await team.getByRole("button", { name: "Add a room" }).click();
  await dialog.getByLabel("Room").selectOption("Voyage");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await expect(team).toContainText(/Voyage\s*Planner\.\S+/);
  await team.getByRole("button", { name: "Invite a person" }).click();
  await dialog.getByRole("button", { name: "Make a link" }).click();
  const link = (await dialog.getByRole("group", { name: "Link" }).locator("code").textContent()) ?? "";
  await dialog.getByRole("button", { name: "Close" }).click();

  // She comes as v0.1's docs told her to: to /team, with a key.
  const hers = await browser.newPage();
  const door = `http://bellteam.local:${new URL(link).port}`;
  const herList = hers.getByRole("navigation");
  await hers.goto(`${door}/team${new URL(link).hash}`);
  await hers.getByRole("button", { name: "I have an account already" }).click();
  await hers.getByLabel("Link or key").fill("mistyped");
  await hers.getByRole("button", { name: "Sign in" }).click();
  await expect(hers.getByRole("alert")).toContainText("Check it, or ask");
  await hers.getByLabel("Link or key").fill(key);
  await hers.getByRole("button", { name: "Sign in" }).click();
  await hers.getByRole("button", { name: "Join as mika" }).click();
  await expect(herList.getByRole("link", { name: "Voyage" })).toBeVisible();
  await expect(team).toContainText(/mika\s*Member/);

  // The stream takes her posts once her browser is signed in as herself.
  const { url } = await server.api<{ url: string }>("POST /api/keys/mika/links", {});
  await hers.goto(url.replace("127.0.0.1", "bellteam.local"));
  await hers.getByRole("button", { name: "Sign in" }).click();
  await herList.getByRole("link", { name: "Stream" }).click();
  await hers.getByRole("textbox", { name: "Message" }).fill("hello <b>all</b>");
  await hers.getByRole("button", { name: "Send" }).click();

  await team.getByRole("button", { name: "Stream" }).click();
  await expect(chat.row("hello <b>all</b>")).toContainText("mika");
  await chat.send("welcome");
  await expect(hers.locator(".bubble")).toHaveText([/^hello <b>all<\/b>/, /^welcome/]);
  await expect(chat.row("welcome")).not.toContainText("No bot was in the room");

  await page.goto("/settings/teams");
  await team.getByRole("button", { name: "Delete the team" }).click();
  await dialog.getByRole("button", { name: "Delete" }).click();
  await expect(herList).toContainText("You are in no room yet");
  await hers.close();

  const { rooms } = await server.api<ListRoomsResponse>("GET /api/rooms?avatar=omit");
  for (const { id, name } of rooms) if (id === room.id || name === "Acme") await server.api(`DELETE /api/rooms/${id}`);
  await server.api("DELETE /api/keys/mika");
});
