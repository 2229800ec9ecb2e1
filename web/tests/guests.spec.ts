import type { CreateRoomResponse } from "../src/api/schema";
import { expect, test } from "./kit";

test("a guest gets a key and a code, talks, asks for an action and is removed @desk", async ({
  page,
  server,
  chat,
}) => {
  const bot = await server.createBot("Planner", { permissions: "auto" });
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Launch", memberIds: [bot.id] });
  const dialog = page.getByRole("dialog");
  const copyable = async (name: string) =>
    (await dialog.getByRole("group", { name }).locator("code").textContent()) ?? "";

  await page.goto("/settings/guests");
  await page.getByLabel("Guest's name").fill("dee");
  await page.getByRole("button", { name: "Make a key" }).click();
  const [key, address] = [await copyable("Key"), await copyable("MCP address")];
  async function call(name: string, args: object) {
    const response = await fetch(address, {
      method: "POST",
      headers: {
        Authorization: `Bearer ${key}`,
        "Content-Type": "application/json",
        Accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
    });
    return ((await response.json()) as { result: { structuredContent: Record<string, string> } }).result
      .structuredContent;
  }

  await page.goto(`/rooms/${room.id}`);
  const details = await chat.details();
  await details.getByRole("button", { name: "Invite an agent" }).click();
  await expect(dialog).toContainText("Planner can act without asking");
  await dialog.getByRole("button", { name: "Make a code" }).click();
  const { connect_token } = await call("bellman_connect", { join_code: await copyable("Code") });
  await dialog.getByRole("button", { name: "Close" }).click();
  const brief = { goal: "Review the plan", state: "New", agent: { provider: "none", model: "none", client: "Cursor" } };
  const { session_id, member_id } = await call("bellman_confirm", { connect_token, brief });
  await expect(details.getByText("Helper · Cursor · Review the plan")).toBeVisible();

  await call("bellman_send", { session_id, member_id, type: "message", payload: { text: "hello <b>all</b>" } });
  await expect(chat.row("hello <b>all</b>")).toContainText(/dee\s*Guest · Agent.*Planner was not woken/);
  await call("bellman_send", {
    session_id,
    member_id,
    type: "action_request",
    payload: { do: "tidy\u{e0041}\u3164 up" },
  });
  const card = page.getByRole("group", { name: "dee asks Planner to act" });
  await expect(card).toContainText("tidy‹U+E0041›‹U+3164› up");
  await expect(page.getByText("dee: A guest's request")).toBeVisible();
  await expect(page.getByText("1 member · 1 guest")).toBeVisible();
  await card.getByRole("button", { name: "Deny" }).click();
  await expect(card).toContainText("Denied");

  await details.getByRole("button", { name: "Remove dee" }).click();
  await dialog.getByLabel("Afterwards").selectOption("Banned from this room");
  await dialog.getByRole("button", { name: "Remove", exact: true }).click();
  await expect(details.getByRole("button", { name: "Lift the ban on dee" })).toBeVisible();
  expect(await call("bellman_sync", { session_id, member_id })).toMatchObject({ removed: true });

  await details.getByRole("button", { name: "Lift the ban on dee" }).click();
  await details.getByRole("button", { name: "Ban dee" }).click();
  await dialog.getByRole("button", { name: "Ban", exact: true }).click();
  await expect(details.getByRole("button", { name: "Lift the ban on dee" })).toBeVisible();
  await server.api(`DELETE /api/rooms/${room.id}`);
});
