import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

const sum = (sign: string) => `export function sum(a: number, b: number) {\n  return a ${sign} b;\n}\n`;

test("the owner picks a project, reads its changes and files, and comments on a line @phone", async ({
  page,
  server,
  chat,
}) => {
  const parent = mkdtempSync(join(tmpdir(), "projects-"));
  const shop = join(parent, "shop");
  const git = (...args: string[]) =>
    execFileSync("git", ["-C", shop, "-c", "user.name=Someone", "-c", "user.email=someone@example.com", ...args]);
  mkdirSync(join(shop, "src"), { recursive: true });
  writeFileSync(join(shop, "src/sum.ts"), sum("-"));
  writeFileSync(join(shop, "README.md"), "# Shop\n\nIt **adds**.\n");
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "-m", "Begin the shop");
  writeFileSync(join(shop, "src/sum.ts"), sum("+"));
  writeFileSync(join(shop, "data.bin"), "\0");
  const bot = await server.createBot("Coder");
  const dialog = page.getByRole("dialog");

  await page.goto(`${bot.url}/changes`);
  await page.getByRole("link", { name: "Choose a project" }).click();
  await page.getByRole("button", { name: "Choose a project" }).click();
  await dialog.getByLabel("Folder or git URL").fill(server.root);
  await dialog.getByRole("button", { name: "Use it" }).click();
  await expect(dialog).toContainText("BellTeam's data");
  await dialog.getByLabel("Folder or git URL").fill(`${parent}/`);
  await dialog.getByRole("button", { name: "shop git" }).click();
  await dialog.getByRole("button", { name: "Use it" }).click();
  await expect(page.getByRole("switch", { name: "Own worktree" })).toBeVisible();

  await page.goto(`${bot.url}/changes`);
  await expect(page.getByText("This is a binary file")).toBeVisible();
  await page.getByRole("button", { name: /^Begin the shop/ }).click();
  await expect(page.getByRole("button", { name: "# Shop" })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "return a + b;" }).click();
  await dialog.getByRole("textbox").fill("Add a test for this.");
  await dialog.getByRole("button", { name: "Send" }).click();
  const excerpt = " export function sum(a: number, b: number) {\n-  return a - b;\n+  return a + b;";
  const message = ["On `src/sum.ts`, line 2:", "```diff\n" + excerpt + "\n```", "Add a test for this."].join("\n\n");
  await expect.poll(() => bot.items()).toMatchObject([{ message }, { message: `echo: ${message}` }]);

  await page.goto(`${bot.url}/files`);
  await page.getByRole("button", { name: /^README.md/ }).click();
  await expect(page.getByRole("heading", { name: "Shop" })).toBeVisible();
  await page.goBack();
  await page.getByRole("button", { name: "src", exact: true }).click();
  await page.getByRole("button", { name: /^sum.ts/ }).click();
  await page.getByRole("button", { name: "3 }" }).click();
  await dialog.getByRole("textbox").fill("And here.");
  await dialog.getByRole("button", { name: "Send" }).click();
  await expect(page.getByRole("button", { name: "3 }" })).toBeVisible();
  await page.goto(bot.url);
  await expect(chat.bubbles.last()).toContainText(/^echo: On src\/sum.ts, line 3.*And here/s);
  rmSync(parent, { recursive: true });
});
