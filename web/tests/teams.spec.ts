import type { CreateKeyResponse, CreateRoomResponse, ListRoomsResponse } from "../src/api/schema";
import { expect, test } from "./kit";

test("a person accepts an invitation, and talks with the owner in the stream @desk", async ({
  page,
  context,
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

  const hers = await context.newPage();
  await hers.goto(link.replace("127.0.0.1", "bellteam.local"));
  await hers.getByLabel("Key").fill("mistyped");
  await hers.getByRole("button", { name: "Sign in" }).click();
  await expect(hers.getByRole("status")).toContainText("Check it, or ask");
  await hers.getByLabel("Key").fill(key);
  await hers.getByRole("button", { name: "Sign in" }).click();
  await hers.getByRole("button", { name: "Accept the invitation" }).click();
  await expect(hers.getByRole("option")).toHaveText(["Acme / Stream", "Acme / Voyage"]);
  await hers.getByRole("textbox", { name: "Message" }).fill("hello <b>all</b>");
  await hers.getByRole("button", { name: "Send" }).click();

  await expect(team).toContainText(/mika\s*Member/);
  await team.getByRole("button", { name: "Stream" }).click();
  await expect(chat.row("hello <b>all</b>")).toContainText("mika");
  await chat.send("welcome");
  await expect(hers.getByRole("listitem")).toHaveText([/^mika .*hello <b>all<\/b>$/, /welcome$/]);
  await expect(chat.row("welcome")).not.toContainText("No bot was in the room");

  await page.goto("/settings/teams");
  await team.getByRole("button", { name: "Delete the team" }).click();
  await dialog.getByRole("button", { name: "Delete" }).click();
  await expect(hers.getByRole("status")).toContainText("You are in no team");

  const { rooms } = await server.api<ListRoomsResponse>("GET /api/rooms?avatar=omit");
  for (const { id, name } of rooms) if (id === room.id || name === "Acme") await server.api(`DELETE /api/rooms/${id}`);
  await server.api("DELETE /api/keys/mika");
});
