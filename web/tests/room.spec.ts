import { writeFileSync } from "node:fs";
import type { CreateRoomResponse, ListRoomsResponse } from "../src/api/schema";
import { expect, test } from "./kit";

test.afterEach(async ({ server }) => {
  await server.api("PATCH /api/settings/routing", { enabled: false, values: { apiKey: "" } });
  const { rooms } = await server.api<ListRoomsResponse>("GET /api/rooms");
  for (const { id } of rooms) await server.api(`DELETE /api/rooms/${id}`);
});

test("a room is made, talked in, deleted and restored @desk", async ({ page, server, chat }) => {
  await server.createBot("Planner");
  const green = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
    const brush = canvas.getContext("2d");
    if (brush) brush.fillStyle = "rgb(20 160 80)";
    brush?.fillRect(0, 0, 8, 8);
    return canvas.toDataURL();
  });
  await server.createBot("Writer", { avatar: green });
  await page.goto("/new/room");
  const main = page.getByRole("main");
  await main.getByLabel("Name", { exact: true }).fill("Newsroom");
  for (const name of ["Planner", "Writer"]) await main.getByRole("button", { name }).click();
  await main.getByLabel("Representative").selectOption("Planner");
  await main.getByRole("button", { name: "Create" }).click();
  await expect(main.getByText("2 members")).toBeVisible();

  await chat.send("hello");
  await expect(chat.bubbles).toHaveText(["hello", "echo: hello"]);
  await expect(main.getByText("To Planner")).toBeVisible();
  await expect(main.locator(".post-routing")).toHaveText("To Planner", { useInnerText: true });
  await main.getByText("To Planner").click();
  await expect(main.locator(".post-routing")).toHaveText("To Planner the representative", { useInnerText: true });

  await main.getByRole("group", { name: "Who answers", exact: true }).getByRole("button", { name: "Writer" }).click();
  await chat.send("your turn");
  await expect(chat.row("To Writer")).toContainText("chosen by the sender");
  await expect(chat.row("echo: your turn").locator(".speaker")).toHaveCSS("--tint", "rgb(20 160 80)");
  await expect(main.getByRole("img", { name: "Writer is working" })).toBeHidden();

  await chat.send("[[hold room]] [[say Only in my own chat.]]");
  await expect(main.getByRole("img", { name: "Writer is working" })).toBeVisible();
  await server.release("room");
  await expect(main.getByRole("link", { name: "Writer finished without replying here." })).toBeVisible();

  await (await chat.details()).getByRole("button", { name: "Delete room" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("region", { name: "Rooms" }).getByText("Newsroom")).toBeHidden();
  await page.goto("/settings/trash");
  await page.getByRole("button", { name: "Restore Newsroom" }).click();
  await expect(page.getByText("Newsroom is back.")).toBeVisible();
  await page.goto("/");
  await page.getByRole("link", { name: /Newsroom/ }).click();
  await expect(chat.bubbles).toHaveCount(5);
});

test("when Jev fails, the post stays and one tap picks who answers @phone", async ({ page, server, chat }) => {
  const memberIds = [(await server.createBot("Planner")).id, (await server.createBot("Writer")).id];
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Jev", memberIds });
  await page.goto("/settings/features");
  const jev = page.locator("form", { hasText: "Jev" });
  await jev.getByRole("switch").check();
  await page.getByLabel("TypeSafe API key").fill("not-the-key");
  await jev.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("button", { name: "Remove the key" })).toBeVisible();
  await expect(page.getByLabel("TypeSafe API key")).toHaveValue("");

  await page.goto(`/rooms/${room?.id}`);
  await chat.send("anyone?");
  await expect(page.getByText("Jev refused the API key.")).toBeVisible();
  await server.api("PATCH /api/settings/routing", { enabled: false });
  await page.getByRole("group", { name: "Pick who answers:" }).getByRole("button", { name: "Writer" }).click();
  await expect(chat.bubbles).toHaveText(["anyone?", "echo: anyone?"]);
  await expect(page.locator(".post-routing", { hasText: "To Writer" })).toContainText("picked by you");
  await expect(chat.box).toHaveValue("");
});

test("a member that is mistyped in room.json can be taken out in the editor @desk", async ({ page, server, chat }) => {
  const { id } = await server.createBot("Planner");
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Slip" });
  const edited = { name: "Slip", memberIds: [id, "bot-mistyped"] };
  writeFileSync(`${server.root}/rooms/${room?.id}/room.json`, JSON.stringify(edited));
  await page.goto(`/rooms/${room?.id}`);
  const details = await chat.details();
  await details.getByRole("link", { name: /Edit/ }).click();
  await details.getByRole("button", { name: "bot-mistyped" }).click();
  await details.getByRole("button", { name: "Save" }).click();
  await expect.poll(() => server.api(`GET /api/rooms/${room?.id}`)).toMatchObject({ room: { memberIds: [id] } });
});

// The Go tests show that an import gives these routings. Here they are given, since an import needs the server down.
test("imported posts say only what is known of who was to answer @desk", async ({ page, server }) => {
  const { id: target } = await server.createBot("Veteran");
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Old", memberIds: [target] });
  const items = [
    { routing: { status: "ready", responders: [target] } },
    { routing: { status: "ready", responders: [] } },
    {
      routing: { status: "failed", error: "ROOM_ROUTING_FAILED", errorMessage: "None was chosen." },
      deliveries: [{ target, delivery: "failed", reason: "ROOM_ROUTING_FAILED", reasonMessage: "None was chosen." }],
    },
  ].map((post, n) => ({
    ...post,
    id: `p${n}`,
    sequence: n + 1,
    kind: "message",
    at: "2026-01-01T00:00:00.000Z",
    message: "An old post",
    sender: { id: "user", name: "Owner" },
  }));
  await page.route(`**/api/rooms/${room.id}/messages?*`, (route) => route.fulfill({ json: { items } }));
  await page.goto(`/rooms/${room.id}`);

  await expect(page.locator(".post-routing")).toHaveText(["To Veteran"]);
  await expect(page.getByText("None was chosen.")).toHaveCount(1);
});
