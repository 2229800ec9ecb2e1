import type { Page } from "@playwright/test";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import type { CreateRoomResponse, ListRoomsResponse, ReadSurfaceResponse } from "../src/api/schema";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

test.afterEach(async ({ server }) => {
  const { rooms } = await server.api<ListRoomsResponse>("GET /api/rooms");
  for (const { id } of rooms) await server.api(`DELETE /api/rooms/${id}`);
});

const card = (page: Page, name: string) => page.getByRole("region", { name: "Canvas" }).getByRole("group", { name });

test("the canvas shows what a bot writes, and the owner drags, edits and restores it @desk", async ({
  page,
  server,
}) => {
  const bot = await server.createBot("Planner");
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Launch", memberIds: [bot.id] });
  const write = (item: object) => bot.call("write_surface", { roomId: room?.id, ...item });
  const read = async (key: string) =>
    (await server.api<ReadSurfaceResponse>(`GET /api/rooms/${room?.id}/surface?window=key:${key}`)).items[0];
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));

  await page.goto(`/rooms/${room?.id}`);
  await page.getByRole("button", { name: "Work surface" }).click();
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  await expect(page.locator(".shell-side"), "the canvas takes the list's room").toHaveCSS("visibility", "hidden");
  await write({ key: "plan", kind: "text", title: "Plan", body: "Ship on **Friday**." });
  await expect(card(page, "Plan").locator("strong")).toHaveText("Friday");
  expect(fetched.filter((url) => url.includes("mermaid"))).toEqual([]);

  await write({ key: "flow", kind: "diagram", title: "Flow", body: "graph LR; Draft-->Review" });
  await write({ key: "slip", kind: "diagram", title: "Slip", body: "graph LR; -->" });
  await write({ key: "why", kind: "connector", ends: { from: "plan", to: "flow" } });
  await expect(card(page, "Flow").getByRole("img")).toHaveAttribute("src", /Review/);
  await expect(card(page, "Flow").getByRole("img")).not.toHaveJSProperty("naturalWidth", 0);
  await expect(card(page, "Slip")).toContainText("Parse error");
  await expect(page.getByRole("button", { name: "From Plan to Flow" })).toBeAttached();

  const grip = card(page, "Plan").getByRole("button", { name: "Plan" });
  const { x = 0, y = 0 } = (await grip.boundingBox()) ?? {};
  await page.mouse.move(x + 20, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + 20, y + 210, { steps: 2 });
  await page.mouse.up();
  await expect.poll(async () => (await read("plan"))?.data.placement?.y).toBeGreaterThanOrEqual(200);
  expect((await read("plan"))?.origin.label).toBe("Planner");

  const tools = page.getByRole("toolbar", { name: "Plan" });
  await tools.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Text, in Markdown").fill("Never ship.");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(card(page, "Plan")).toContainText("Never ship.");
  await tools.getByRole("button", { name: "Versions" }).click();
  await page.getByRole("button", { name: "Restore" }).click();
  await expect(card(page, "Plan")).toContainText("Ship on Friday.");

  const picture = await page.screenshot({ clip: { x: 0, y: 0, width: 30, height: 20 } });
  await page
    .locator(".surface input[type=file]")
    .setInputFiles({ name: "a.png", mimeType: "image/png", buffer: picture });
  await expect(card(page, "a.png").getByRole("img")).toHaveJSProperty("naturalWidth", 30);
  await expectAccessible(page);
});

// The kit's context would fail on the breaches of policy that this page is meant to cause.
test("an HTML item runs scripts only when told to, and reaches neither a server nor the API @desk", async ({
  browser,
  baseURL,
  server,
}) => {
  let connections = 0;
  const listener = createServer((socket) => (connections++, socket.destroy())).listen(0, "127.0.0.1");
  await once(listener, "listening");
  const outside = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const { room } = await server.api<CreateRoomResponse>("POST /api/rooms", { name: "Pages" });
  const body = `<link rel="preconnect" href="${outside}"><img src="${outside}/a"><iframe src="${outside}/b"></iframe>
    <a href="${outside}/d">Follow</a><form action="${outside}/e"><button>Submit</button></form>
    <link rel="prefetch" href="${outside}/g">
    <p id="out">idle</p><button onclick="location = '${baseURL}/api/owner?left'">Leave</button>
    <script>
      for (let links = [], i = 0; i<links.length; ) break;
      const tries = [() => fetch("${outside}/c", { mode: "no-cors" }), () => fetch("${baseURL}/api/owner", { mode: "no-cors" }),
        () => top.document.title, () => localStorage.length, () => document.cookie];
      Promise.allSettled(tries.map(async (attempt) => attempt())).then((all) => (out.textContent = all.map((one) => one.status)));
    </script>`;
  await server.api(`PUT /api/rooms/${room?.id}/surface/page`, {
    kind: "html",
    title: "Page",
    body,
    placement: { x: 0, y: 0, w: 600, h: 400 },
  });

  const page = await browser.newPage({ baseURL });
  await server.pair(page);
  const refused = page.waitForEvent(
    "console",
    (line) => /frame-src/.test(line.text()) && line.text().includes("bellteam.local"),
  );
  await page.goto(`/rooms/${room?.id}/surface`);
  const inner = card(page, "Page").frameLocator("iframe").frameLocator("iframe");
  await expect(inner.locator("#out")).toHaveText("idle");
  await expect(inner.getByText("Follow")).toBeVisible();
  await expect(inner.getByRole("link")).toHaveCount(0);
  await page.getByRole("button", { name: "Run scripts" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Run scripts" }).click();
  await expect(inner.locator("#out")).toHaveText(Array(5).fill("rejected").join());
  await inner.getByRole("button", { name: "Submit" }).dispatchEvent("click");
  await inner.getByRole("button", { name: "Leave" }).dispatchEvent("click");
  await refused;
  await page.close();
  listener.close();
  expect(connections).toBe(0);
});
