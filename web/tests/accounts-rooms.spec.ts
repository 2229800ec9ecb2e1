import type { CreateKeyResponse } from "../src/api/schema";
import { expect, test } from "./kit";

test("the owner lets people create teams, and finds their rooms in the settings @desk", async ({ page, server }) => {
  await server.createBot("Planner");
  const { key, mcpUrl } = await server.api<CreateKeyResponse>("POST /api/keys", { label: "dee" });
  const createTeam = () =>
    fetch(new URL("/api/teams", mcpUrl), {
      method: "POST",
      headers: { Authorization: `Bearer ${key}` },
      body: JSON.stringify({ name: "Night owls" }),
    });
  expect((await createTeam()).status).toBe(403);

  await page.goto("/settings/teams");
  await page.getByText("People may create teams and rooms").click();
  await expect.poll(async () => (await createTeam()).status).toBe(201);
  const team = page.getByRole("region", { name: "Night owls" }).first();
  await expect(team).toContainText("A guest has created this team");
  await expect(team.getByRole("button", { name: "Remove dee" })).toBeVisible();

  await page.goto("/settings/guests");
  await expect(page.getByText("Guests' own rooms")).toBeVisible();
  await expect(page.getByText("Night owls")).toHaveCount(1);
  await page.getByText("Night owls").click();
  await expect(page).toHaveURL(/rooms\/stream-/);
  await page.reload();
  await expect(page.getByRole("heading", { name: "Night owls" })).toBeVisible();
});
