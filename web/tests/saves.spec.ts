import type {
  CreateRoomResponse,
  ListRoomsResponse,
  ReadSurfaceResponse,
  SetScheduleResponse,
} from "../src/api/schema";
import { expect, test } from "./kit";

test.afterEach(async ({ server }) => {
  const { rooms } = await server.api<ListRoomsResponse>("GET /api/rooms");
  for (const { id } of rooms) await server.api(`DELETE /api/rooms/${id}`);
});

test("Edit room keeps a bot that was added meanwhile, and asks where both changed the name @desk", async ({
  page,
  server,
}) => {
  const [mio, ren, ken] = [await server.createBot("Mio"), await server.createBot("Ren"), await server.createBot("Ken")];
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Desk", memberIds: [mio.id] });
  const path = `/api/rooms/${room?.id}`;
  await page.goto(`/rooms/${room?.id}/edit`);
  const editor = page.getByRole("complementary");
  await editor.getByRole("button", { name: "Ken" }).click();
  await editor.getByLabel("Name", { exact: true }).fill("Mine");
  await server.api(`PATCH ${path}`, { name: "Theirs", memberIds: [mio.id, ren.id] });
  await expect(page.getByRole("main").getByText("Theirs").first()).toBeVisible();

  await editor.getByRole("button", { name: "Save" }).click();
  const question = page.getByRole("dialog", { name: "Changed while you were editing" });
  await expect(question).toContainText("“Theirs”");
  await question.getByRole("button", { name: "Cancel" }).click();
  await expect(editor.getByLabel("Name", { exact: true })).toHaveValue("Mine");
  expect(await server.api(`GET ${path}`)).toMatchObject({ room: { name: "Theirs" } });

  await editor.getByRole("button", { name: "Save" }).click();
  await question.getByRole("button", { name: "Replace with mine" }).click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await server.api(`GET ${path}`)).toMatchObject({
    room: { name: "Mine", memberIds: [mio.id, ken.id, ren.id] },
  });
});

test("a schedule's editor switches nothing on, and a note's undoes no text @desk", async ({ page, server }) => {
  const bot = await server.createBot("Clerk");
  const all = `/api${bot.url}/schedules`;
  const daily = { name: "News", kind: "cron", expression: "0 9 * * 1-5", prompt: "Read" };
  const { schedule } = await server.api<SetScheduleResponse>(`POST ${all}`, daily);
  await server.api(`POST ${all}`, {
    name: "Party",
    kind: "once",
    at: "2099-01-01T00:00:00Z",
    prompt: "Go",
    enabled: false,
  });
  const save = page.getByRole("button", { name: "Save" });
  await page.goto(`${bot.url}/schedules`);
  await page.getByRole("article", { name: "News" }).getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Papers");
  await server.api(`PUT ${all}/${schedule?.id}`, { ...daily, expression: "0 8 * * *", enabled: false });
  await save.click();
  await page.getByRole("article", { name: "Party" }).getByRole("button", { name: "Edit" }).click();
  await page.locator("[type=datetime-local]").fill("2098-01-01T09:00");
  await save.click();
  await expect(page.getByRole("article")).toHaveCount(2);
  expect(await server.api(`GET ${all}`)).toMatchObject({
    schedules: [
      { name: "Papers", expression: "0 8 * * *", enabled: false },
      { at: "2098-01-01T00:00:00.000Z", enabled: false },
    ],
  });

  const notes = `/api${bot.url}/knowledge`;
  const { id } = await server.api<{ id: string }>(`POST ${notes}`, { title: "Backups", content: "Nightly" });
  await page.goto(`${bot.url}/memory`);
  await page.getByText("Notes", { exact: true }).click();
  await page.getByRole("button", { name: "Backups" }).click();
  await page.getByLabel("Title").fill("Copies");
  await server.api(`PUT ${notes}/entries/${id}`, { title: "Backups", content: "Nightly, to the attic" });
  await save.click();
  await expect(page.getByRole("button", { name: "Copies" })).toContainText("to the attic");

  await page.getByRole("button", { name: "Copies" }).click();
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("dialog")).toContainText("History keeps its text");
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  await page.goto(`${bot.url}/history`);
  await page.getByRole("button", { name: "Erase deleted memories" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Erase" }).click();
  await expect(page.getByText("Erased from the history")).toBeVisible();
});

test("a renamed card keeps new words, a new shape is in the clear, and a removed item comes back @desk", async ({
  page,
  server,
}) => {
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Launch" });
  const surface = `/api/rooms/${room?.id}/surface`;
  await server.api(`PUT ${surface}/plan`, { kind: "text", title: "Plan", body: "Ship" });
  await page.goto(`/rooms/${room?.id}`);
  await page.getByRole("button", { name: "Work surface" }).click();
  const card = (name: string) => page.getByRole("region", { name: "Canvas" }).getByRole("group", { name });
  await card("Plan").getByRole("button", { name: "Plan" }).click();
  await page.getByRole("toolbar").getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Title").fill("Goal");
  await server.api(`PUT ${surface}/plan`, { kind: "text", title: "Plan", body: "Ship on Friday" });
  await page.getByRole("button", { name: "Save" }).click();
  await expect(card("Goal")).toContainText("Ship on Friday");

  await page.getByRole("toolbar").getByRole("button", { name: "Remove" }).click();
  await expect(card("Goal")).toBeHidden();
  await page.getByRole("button", { name: "Removed items" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Goal" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Restore" }).first().click();
  await expect(card("Goal")).toContainText("Ship on Friday");

  await page.locator(".surface-tools").getByRole("button", { name: "Add", exact: false }).first().click();
  await page.getByLabel("Kind").selectOption("shape");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const [shape] = (await server.api<ReadSurfaceResponse>(`GET ${surface}?window=newest`)).items;
  expect(shape?.data.kind).toBe("shape");
  const underTheCard = await server.api<ReadSurfaceResponse>(`GET ${surface}?window=region:0,0,320,200`);
  expect(underTheCard.items.map(({ data }) => data.key)).toEqual(["plan"]);
});

test("@R offers Ren before a member whose position has an r @desk", async ({ page, server }) => {
  const [mio, ren] = [await server.createBot("Mio", { position: "Researcher" }), await server.createBot("Ren")];
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", {
    name: "Desk",
    memberIds: [mio.id, ren.id],
  });
  await page.goto(`/rooms/${room?.id}`);
  await page.getByRole("main").getByRole("textbox").pressSequentially("@R");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText([/Ren/, /Mio/]);
});
