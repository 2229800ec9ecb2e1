import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

/** An MCP server on stdio with one tool. It exits unless it has its token. */
const garden = `
if (!process.env.TOKEN) { console.error("TOKEN is not set"); process.exit(1); }
require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "garden", version: "1" } },
    "tools/list": { tools: [{ name: "water", description: "Waters <b>one</b> plant", inputSchema: { type: "object" } }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: method } }) }));
});`;

const skillFile = (name: string, text: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("the owner gives a bot a skill and an MCP server, and takes them away @phone", async ({ page, server }) => {
  const bot = await server.createBot("Research");
  const pane = page.getByRole("complementary");
  const confirm = (name: string) => page.getByRole("dialog").getByRole("button", { name }).click();

  await page.goto(`${bot.url}/skills`);
  const picker = pane.locator("input[type=file]");
  await picker.setInputFiles(skillFile("notes.md", "Water on Mondays."));
  await expect(pane.getByRole("alert")).toContainText("front matter");
  await picker.setInputFiles(skillFile("SKILL.md", "---\nname: roses\ndescription: Cuts roses back\n---\n"));
  await expect(pane).toContainText("Cuts roses back");
  await picker.setInputFiles(skillFile("SKILL.md", "---\nname: roses\ndescription: Feeds roses\n---\n"));
  await confirm("Replace");
  await expect(pane).toContainText("Feeds roses");
  await pane.getByRole("button", { name: "Add from git" }).click();
  await expectAccessible(page);
  await pane.getByRole("button", { name: "Remove roses" }).click();
  await confirm("Delete");
  await expect(pane).toContainText("No skills yet");

  await page.goto(`${bot.url}/mcp-servers`);
  await pane.getByRole("button", { name: "Add a server" }).click();
  await pane.getByLabel("Name").fill("garden");
  await pane.getByRole("textbox", { name: "Command" }).fill(`node -e '${garden.replaceAll("\n", " ")}'`);
  await pane.getByRole("button", { name: "Save and test" }).click();
  await expect(pane.getByRole("alert")).toContainText("has ended (exit status 1). It printed: TOKEN is not set");

  await pane.getByRole("button", { name: "Edit" }).click();
  await pane.getByLabel("Environment variables").fill("TOKEN=blue-can");
  await expectAccessible(page);
  await pane.getByRole("button", { name: "Save and test" }).click();
  await expect(pane.getByRole("listitem")).toHaveText("waterWaters <b>one</b> plant");
  await expectAccessible(page);

  // A save with the value left empty keeps it.
  await pane.getByRole("button", { name: "Edit" }).click();
  await expect(pane.getByLabel("Environment variables")).toHaveValue("TOKEN=");
  await pane.getByRole("button", { name: "Save and test" }).click();
  await expect(pane.getByRole("button", { name: /^garden/ })).toContainText("Working · 1 tool");
  await pane.getByRole("button", { name: "Remove" }).click();
  await confirm("Delete");
  await expect(pane).toContainText("No MCP servers yet");
});
