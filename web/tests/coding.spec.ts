import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, test, type Chat } from "./kit";
import { expectAccessible } from "./kit/axe";
import { Server, type Bot } from "./kit/server";

type Cli = "claude" | "codex";

/** A repository outside the data folder, and the two bots that work on it. Both have to ask. */
interface Team {
  cli: Cli;
  project: string;
  coder: Bot;
  reviewer: Bot;
}

/** Each is one wrong line of calc.sh. */
const bugs = [
  { name: "add", wrong: "add() { echo $(($1 - $2)); }", right: "add() { echo $(($1 + $2)); }" },
  { name: "mul", wrong: "mul() { echo $(($1 / $2)); }", right: "mul() { echo $(($1 * $2)); }" },
] as const;
type Bug = (typeof bugs)[number];

const checks = `. ./calc.sh
case $1 in add) got=$(add 6 2) want=8 ;; mul) got=$(mul 6 2) want=12 ;; esac
echo "$1: got $got, want $want"
test "$got" = "$want"
`;

test("a coder fixes, tests and commits on two cards and then none, and its work is reviewed and read after a restart @phone", async ({
  page,
  chat,
}) => {
  test.slow();
  const server = await Server.start();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "projects-")));
  const open = (path: string) => page.goto(`http://bellteam.local:${server.port}${path}`);
  try {
    await server.pair(page);
    const teams = [await newTeam(server, folder, "claude", "codex"), await newTeam(server, folder, "codex", "claude")];
    for (const team of teams) {
      await test.step(`a coder on ${team.cli}`, async () => {
        await open(team.coder.url);
        await fixBoth(team, chat);
        await open(team.reviewer.url);
        await chat.send("[[sh git log --oneline]] [[sh git show HEAD~1 HEAD]] [[say Both are right.]]");
        await expect(chat.bubbles.last()).toHaveText("Both are right.");
        await expect(page.locator(".card")).toHaveCount(0);
      });
    }

    await server.restart();
    for (const team of teams) {
      await test.step(`the work on ${team.cli}, after the restart`, async () => {
        await open(team.coder.url);
        await readFixes(page);
        await open(team.reviewer.url);
        await page.getByRole("button", { name: /^2 (commands|reads)/ }).click();
        await page.getByRole("button", { name: /git show HEAD~1 HEAD$/ }).click();
        for (const { right } of bugs) await expect(page.locator(".step-detail")).toContainText(`+${right}`);
      });
    }
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
});

function git(project: string, ...args: string[]): string {
  return execFileSync("git", args, { cwd: project, env: { PATH: process.env.PATH }, encoding: "utf8" }).trim();
}

async function newTeam(server: Server, folder: string, cli: Cli, other: Cli): Promise<Team> {
  const project = join(folder, `calc-${cli}`);
  mkdirSync(project);
  writeFileSync(join(project, "calc.sh"), bugs.map(({ wrong }) => `${wrong}\n`).join(""));
  writeFileSync(join(project, "test.sh"), checks);
  git(project, "init", "--initial-branch=main");
  git(project, "add", ".");
  git(project, "-c", "user.name=Owner", "-c", "user.email=owner@example.com", "commit", "-m", "Begin");
  const coder = await server.createBot(`Coder on ${cli}`, { harness: cli, permissions: "ask" });
  const reviewer = await server.createBot(`Reviewer on ${other}`, { harness: other, permissions: "ask" });
  for (const { url } of [coder, reviewer]) await server.api(`PATCH /api${url}`, { project });
  return { cli, project, coder, reviewer };
}

/** What the model does about one bug. It edits with its CLI's own tool. */
function scriptFor({ cli, project }: Team, { name, wrong, right }: Bug): string {
  const call = (tool: string, input: unknown) => `[[tool ${tool} ${JSON.stringify(input)}]]`;
  const file_path = join(project, "calc.sh");
  const edit = {
    claude: [call("Read", { file_path }), call("Edit", { file_path, old_string: wrong, new_string: right })],
    codex: [
      "[[sh cat calc.sh]]",
      call("apply_patch", `*** Begin Patch\n*** Update File: calc.sh\n@@\n-${wrong}\n+${right}\n*** End Patch`),
    ],
  };
  const check = `[[sh sh test.sh ${name}]]`;
  const commit = ["[[sh git diff]]", "[[sh git add calc.sh]]", `[[sh git commit -m 'Fix ${name}']]`];
  return [check, ...edit[cli], check, ...commit, `[[say Fixed ${name}.]]`].join(" ");
}

async function fixBoth(team: Team, chat: Chat): Promise<void> {
  const { page } = chat;
  const folded = page.locator(".card summary");
  await chat.send(scriptFor(team, bugs[0]));
  await page.getByRole("button", { name: "Always allow commands that start with “sh test.sh”" }).click();
  await expect(page.locator(".card[data-open=true]")).toContainText(bugs[0].right);
  await expect(page.locator(".card[data-open=true]")).toContainText("--- calc.sh\n+++ calc.sh");
  // Stop and the context's ring leave room for the status.
  const status = page.getByRole("main").getByText("Working…", { exact: true });
  expect(await status.evaluate((line) => line.scrollWidth - line.clientWidth)).toBe(0);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Allow edits in this project, with git add and git commit" }).click();
  await expect(chat.bubbles.last()).toHaveText("Fixed add.");
  await expect(folded).toHaveText([/^sh test\.sh add\s*Exit 1$/, /^calc\.sh\s*Done$/]);

  await chat.send(scriptFor(team, bugs[1]));
  await expect(chat.bubbles.last()).toHaveText("Fixed mul.");
  await expect(page.locator(".card")).toHaveCount(2);
  const author = `Coder on ${team.cli}`;
  expect(git(team.project, "log", "--format=%an: %s")).toBe(`${author}: Fix mul\n${author}: Fix add\nOwner: Begin`);
  expect(git(team.project, "status", "--short", "--ignored")).toBe("");
}

/** Opens every step of both turns. */
async function readFixes(page: Page): Promise<void> {
  for (const [turn, { name, wrong, right }] of bugs.entries()) {
    const row = page.locator(".work").nth(turn);
    await row.getByRole("button", { name: /1 file.*1 failed/ }).click();
    const steps = row.getByRole("listitem");
    await expect(steps).toHaveCount(7);
    for (const step of await steps.all()) await step.getByRole("button").click();
    const [got, want] = name === "add" ? [4, 8] : [3, 12];
    await expect(steps).toContainText([
      new RegExp(`sh test.sh ${name}.*exit 1.*got ${got}, want ${want}`, "s"),
      wrong,
      right,
      `${name}: got ${want}, want ${want}`,
      `+${right}`,
      "git add calc.sh",
      `] Fix ${name}`,
    ]);
    await expect(row.locator('.diff-line[data-kind="removed"]')).toContainText([wrong]);
    await expect(row.locator('.diff-line[data-kind="added"]')).toContainText([right]);
  }
  await expectAccessible(page);
}
