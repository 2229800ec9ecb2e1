import * as mcp from "@modelcontextprotocol/client";
import type { Browser, Page } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import type { CreateKeyResponse } from "../src/api/schema";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";
import type { Server } from "./kit/server";

/** Gives a page in the browser of a person who is signed in. It is not the kit's, which may go only to the owner's door. */
async function signIn(browser: Browser, server: Server, label: string) {
  const { mcpUrl } = await server.api<CreateKeyResponse>("POST /api/keys", { label });
  const { url } = await server.api<{ url: string }>(`POST /api/keys/${label}/links`, {});
  const door = new URL(mcpUrl).origin;
  const page = await browser.newPage();
  const answer = await page.request.post(`${door}/api/sign-in/link`, { data: { code: url } });
  const { signedIn } = (await answer.json()) as { signedIn: { token: string } };
  await page.goto(door);
  await page.evaluate((token) => localStorage.setItem("bellteam:token", token), signedIn.token);
  return { page, door, mcpUrl };
}

/** A client's own site on loopback, to which the browser comes back. */
async function startSite() {
  const site = createServer((_, response) => response.setHeader("Content-Type", "text/html").end("Back at the client"));
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  return `http://localhost:${(site.address() as AddressInfo).port}`;
}

async function allow(page: Page, name: string) {
  await expect(page.getByRole("heading")).toHaveText(`Connect “${name}”?`);
  await page.getByRole("button", { name: "Allow" }).click();
  await expect(page.locator("body")).toHaveText("Back at the client");
}

test("the TypeScript SDK goes from a 401 through consent to a tool call and a refresh @phone", async ({
  browser,
  server,
}) => {
  const { page, door, mcpUrl } = await signIn(browser, server, "tess");
  const site = await startSite();
  const kept: {
    client?: mcp.StoredOAuthClientInformation;
    tokens?: mcp.StoredOAuthTokens;
    discovery?: mcp.OAuthDiscoveryState;
    verifier?: string;
  } = {};
  const authProvider: mcp.OAuthClientProvider = {
    redirectUrl: `${site}/callback`,
    clientMetadata: { client_name: "<b>TS</b> SDK", redirect_uris: [`${site}/callback`] },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    codeVerifier: () => kept.verifier ?? "",
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    redirectToAuthorization: async (url) => void (await page.goto(url.href)),
  };
  const newTransport = () => new mcp.StreamableHTTPClientTransport(new URL(mcpUrl), { authProvider });
  const client = new mcp.Client({ name: "test", version: "1" });
  const refused = newTransport();
  await expect(client.connect(refused)).rejects.toThrow(mcp.UnauthorizedError);

  await expect(page.getByRole("definition")).toHaveText([`A program on this device (${new URL(site).host})`, "tess"]);
  await expectAccessible(page);
  await allow(page, "<b>TS</b> SDK");
  await refused.finishAuth(new URL(page.url()).searchParams);
  await client.connect(newTransport());
  const listRooms = async () => (await client.callTool({ name: "bellman_rooms" })).structuredContent;
  expect(await listRooms()).toMatchObject({ rooms: [] });

  const first = kept.tokens;
  kept.tokens = first && { ...first, access_token: "run-out" };
  expect(await listRooms()).toMatchObject({ rooms: [] });
  expect(kept.tokens?.refresh_token).toMatch(/^qr_/);
  expect(kept.tokens?.refresh_token).not.toBe(first?.refresh_token);

  // A client that runs in a page can read the challenge, discover, register and call.
  const fromPage = await page.evaluate(
    async ([mcpUrl = "", token]) => {
      const headers = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
      const post = (path: string, body: object, more = {}) =>
        fetch(new URL(path, mcpUrl), { method: "POST", headers: { ...headers, ...more }, body: JSON.stringify(body) });
      const challenge = (await post("/mcp", {})).headers.get("WWW-Authenticate") ?? "";
      const answers = await Promise.all([
        fetch(challenge.split('"')[1] ?? "", { headers: { "Mcp-Protocol-Version": "2025-06-18" } }),
        post("/register", { redirect_uris: [location.origin] }),
        post("/mcp", { jsonrpc: "2.0", id: 1, method: "ping" }, { Authorization: `Bearer ${token}` }),
        post("/api/consent", {}).catch(() => ({ status: "blocked" })),
      ]);
      return answers.map(({ status }) => status);
    },
    [mcpUrl, kept.tokens?.access_token],
  );
  expect(fromPage).toEqual([200, 201, 200, "blocked"]);

  await client.close();
  await page.goto(`${door}/account`);
  await page.getByRole("button", { name: "Revoke <b>TS</b> SDK" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  const headers = { Authorization: `Bearer ${kept.tokens?.access_token}` };
  await expect.poll(async () => (await fetch(mcpUrl, { method: "POST", headers })).status).toBe(401);
  await page.close();
  await server.api("DELETE /api/keys/tess");
});

test("the Go SDK does the same, on a page that cannot be framed or led astray @desk", async ({ browser, server }) => {
  const { page, mcpUrl } = await signIn(browser, server, "gus");
  const program = resolve(import.meta.dirname, "../../.build/oauthclient");
  const client = spawn(program, [mcpUrl], { stdio: ["ignore", "pipe", "inherit"], timeout: 60_000 });
  const lines = createInterface(client.stdout)[Symbol.asyncIterator]();
  const nextLine = async () => String((await lines.next()).value);
  const consent = await nextLine();

  await page.goto(consent.replace("%2Fcallback", "%2Felsewhere"));
  await expect(page.getByRole("alert")).toContainText("an address that the app has not registered");
  await expect(page.getByRole("button")).toHaveCount(0);

  await page.goto(await startSite());
  const blocked = page.waitForEvent("console", (line) => line.text().includes("frame-ancestors 'none'"));
  await page.setContent(`<iframe src="${consent}"></iframe>`);
  await blocked;

  await page.goto(consent);
  await allow(page, "Go SDK");
  expect(await nextLine()).toBe("failed: false, refreshed: false");
  expect(await nextLine()).toBe("failed: false, refreshed: true");
  await page.close();
  await server.api("DELETE /api/keys/gus");
});
