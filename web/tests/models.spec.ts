import type { GetBotResponse } from "../src/api/schema";
import { expect, test } from "./kit";

test("the editor offers a CLI's own models and efforts, and takes a typed one @desk", async ({ page, server }) => {
  await page.goto("/new/bot");
  const field = (name: string) => page.getByLabel(name, { exact: true });
  await field("Name").fill("Mio");
  await field("CLI").selectOption("grok");
  await expect(page.getByRole("main").getByRole("note")).toContainText("Grok is not installed");

  await field("CLI").selectOption("codex");
  await field("Effort").selectOption("ultra");
  await expect(page.getByRole("main").getByRole("note")).toBeHidden();
  // This model lacks the chosen effort.
  await field("Model").selectOption("gpt-5.5");
  await expect(field("Effort")).toHaveValue("");
  await expect(field("Effort")).not.toContainText("ultra");

  await field("Model").selectOption({ label: "Other (type it)" });
  await field("Model ID").fill("gpt-next");
  await field("Effort").selectOption("ultra");
  await page.getByRole("button", { name: "Create" }).click();
  await expect(page).toHaveURL(/bots\/bot-/);
  const { bot } = await server.api<GetBotResponse>(`GET /api${new URL(page.url()).pathname}`);
  expect(bot).toMatchObject({ harness: "codex", model: "gpt-next", reasoningEffort: "ultra" });
});

test("an ACP agent is added by its command, offered to bots, and removed @phone", async ({ page, server }) => {
  await page.goto("/settings/agents");
  await page.getByRole("button", { name: "Add an agent" }).click();
  await page.getByLabel("ID", { exact: true }).fill("mine");
  await page.getByLabel("Name", { exact: true }).fill("<b>Mine</b>");
  await page.getByLabel("Command").fill("./mine --acp");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("absolute path");
  await page.getByLabel("Command").fill("/opt/mine --acp");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.locator(".row").filter({ hasText: "/opt/mine --acp" })).toContainText("Not installed");

  const bot = await server.createBot("Mio", { harness: "mine", model: "small" });
  const chosen = page.getByLabel("CLI", { exact: true }).locator("option:checked");
  await page.goto(`${bot.url}/edit`);
  await expect(chosen).toHaveText("<b>Mine</b> (not installed)");
  await expect(page.getByLabel("Model ID")).toHaveValue("small");

  await page.goto("/settings/agents");
  await page.getByRole("button", { name: "Remove <b>Mine</b>" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("/opt/mine --acp")).toBeHidden();
  await page.goto(`${bot.url}/edit`);
  await expect(chosen).toHaveText("mine (removed)");
});
