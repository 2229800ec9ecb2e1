import { readDiff } from "../src/features/work/diffLines";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

test("a diff's lines are numbered, and none is taken for a header @desk", () => {
  const diff = "diff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n@@ -7,2 +7,2 @@ select\n--- old\n+++ new\n end\n";
  expect(readDiff(`${diff}Binary files a/x and b/x differ\n`)).toEqual([
    { kind: "file", text: "q.sql" },
    { kind: "hunk", text: "select" },
    { kind: "removed", text: "-- old", number: 7, path: "q.sql" },
    { kind: "added", text: "++ new", number: 7, path: "q.sql" },
    { kind: "same", text: "end", number: 8, path: "q.sql" },
    { kind: "binary", text: "" },
  ]);
});

test("a turn's row is live, opens to its steps, and keeps its place @phone", async ({ page, server, chat }) => {
  const bot = await server.createBot("Coder", { harness: "codex", permissions: "auto" });
  const patch = (body: string) => `[[tool apply_patch ${JSON.stringify(`*** Begin Patch\n${body}\n*** End Patch`)}]]`;
  await page.goto(bot.url);
  await chat.send(
    patch("*** Add File: sum.js\n+export function sum(a, b) {\n+  return a - b;\n+}") +
      "[[sh echo 'expected 3, got' $((1-2)); exit 1]] [[hold fix]]" +
      patch("*** Update File: sum.js\n@@\n-  return a - b;\n+  return a + b; // <b>adds</b>") +
      "[[sh seq 50000]] [[say Fixed.]]",
  );
  const row = page.locator(".work");
  await row.getByRole("button", { name: /^1 command, 1 file, 1 failed, \d+ s Running$/ }).click();
  const fetched: string[] = [];
  page.on("request", (request) => request.url().includes("/steps/") && fetched.push(request.url()));
  await row.getByRole("button", { name: /^Command echo .* exit 1$/ }).click();
  await expect(row.locator("pre")).toHaveText("expected 3, got -1");
  expect(fetched).toHaveLength(1);

  await server.release("fix");
  await expect(chat.bubbles.last()).toHaveText("Fixed.");
  await expect(row.locator("pre")).toHaveText("expected 3, got -1");
  await page.reload();
  await expect(chat.scroller.locator(".timeline-row")).toHaveText([/apply_patch/, /^2 commands, 1 file, /, /Fixed\./]);
  await row.getByRole("button").click();
  await row.getByRole("button", { name: "Edit sum.js 1 added, 1 removed" }).click();
  await expect(row.locator('.diff-line[data-kind="added"]')).toHaveText("2+  return a + b; // <b>adds</b>");
  await row.getByRole("button", { name: "Command seq 50000" }).click();
  await expect(row).toContainText(/This output is long: .* of its middle is left out\./);
  await expect(row.getByRole("button", { name: "Command seq 50000" })).toBeInViewport();
  await expectAccessible(page);

  const { room } = await server.api<{ room: { id: string } }>("POST /api/rooms", { name: "Desk", memberIds: [bot.id] });
  await page.goto(`/rooms/${room.id}`);
  await chat.send("[[sh true]]");
  await expect(row).toHaveText(/^Coder 1 command, \d+ s$/);
  await server.api(`DELETE /api/rooms/${room.id}`);
});
