import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** A stand-in for an OpenID Connect provider on loopback: the code flow with PKCE, for one client and one person. */
export async function startProvider(person: { sub: string; name: string }) {
  const client = { id: "bellteam", secret: randomUUID() };
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const site = createServer();
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  const issuer = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  /** The requests for which a code has been given, by that code. */
  const asked = new Map<string, URLSearchParams>();

  function loginPage(query: URLSearchParams): string {
    const code = randomUUID();
    asked.set(code, query);
    const back = `${query.get("redirect_uri")}?state=${query.get("state")}`;
    return `<a href="${back}&amp;code=${code}">Agree</a> <a href="${back}&amp;error=access_denied">Refuse</a>`;
  }

  function exchange(form: URLSearchParams, authorization = ""): object {
    if (authorization !== `Basic ${btoa(`${client.id}:${client.secret}`)}`) return { error: "invalid_client" };
    const code = form.get("code") ?? "";
    const query = asked.get(code);
    asked.delete(code);
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    if (query?.get("code_challenge") !== challenge) return { error: "invalid_grant" };
    const now = Math.floor(Date.now() / 1000);
    const claims = { ...person, iss: issuer, aud: client.id, iat: now, exp: now + 600, nonce: query.get("nonce") };
    const signed = [{ alg: "RS256" }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    const signature = sign("sha256", Buffer.from(signed), privateKey).toString("base64url");
    return { access_token: randomUUID(), token_type: "Bearer", id_token: `${signed}.${signature}` };
  }

  const documents: Record<string, object> = {
    "/.well-known/openid-configuration": {
      issuer,
      authorization_endpoint: `${issuer}/login`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
    },
    "/keys": { keys: [publicKey.export({ format: "jwk" })] },
  };

  site.on("request", (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", issuer);
    if (pathname === "/login") return void response.setHeader("Content-Type", "text/html").end(loginPage(searchParams));
    void text(request).then((body) => {
      const answer = documents[pathname] ?? exchange(new URLSearchParams(body), request.headers.authorization);
      response.writeHead("error" in answer ? 400 : 200, { "Content-Type": "application/json" });
      response.end(JSON.stringify(answer));
    });
  });
  return { issuer, client };
}
