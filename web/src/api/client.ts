import { signal } from "@preact/signals";
import createClient, { defaultPathSerializer } from "openapi-fetch";
import { authorization } from "./credential";
import { Fault } from "./fault";
import type { Answer, CallOptions, Method, OptionsArgument, Route, Routes } from "./routes";
import { upload } from "./upload";
import { write } from "./write";

/** A proxy in front of the server wants a login. */
export const signedOut = signal(false);

// A read on a connection that died in silence would otherwise hold up every later one.
const READ_TIMEOUT = 60_000;

const client = createClient<Routes>({
  // The API never redirects, so a redirect leads to a proxy's login page.
  redirect: "manual",
  headers: authorization(),
  bodySerializer: (body: unknown) => (body instanceof Blob ? body : JSON.stringify(body)),
});
client.use({ onResponse: ({ response }) => throwIfFailed(response) });

/** Calls the API, with the types of the OpenAPI documents. Whatever goes wrong is thrown as a Fault. */
export const api = {
  get: caller("get"),
  post: caller("post"),
  put: caller("put"),
  patch: caller("patch"),
  delete: caller("delete"),
};

/** Fetches what is not JSON, such as a page on a work surface. */
export async function fetchFile(url: string): Promise<Response> {
  const response = await fetch(url, { headers: authorization() }).catch(() => undefined);
  if (!response?.ok) throw new Fault("UNREACHABLE");
  return response;
}

function caller<M extends Method>(method: M) {
  return <R extends Route<M>>(route: R, ...[options]: OptionsArgument<M, R>) =>
    call(method, route, options) as Promise<Answer<M, R>>;
}

function call(method: Method, route: string, options: CallOptions = {}): Promise<unknown> {
  if (method === "get")
    return request(method, route, { ...options, signal: options.signal ?? AbortSignal.timeout(READ_TIMEOUT) });
  const url = defaultPathSerializer(route, { ...options.path });
  return write(method, url, options, (attempt) => request(method, route, attempt));
}

async function request(method: Method, route: string, options: CallOptions): Promise<unknown> {
  const { path, query, header, body, signal, attachments, key } = options;
  const init = {
    params: { path, query, header: { ...header, "Idempotency-Key": key } },
    body,
    headers: body instanceof Blob ? { "Content-Type": body.type || null } : {},
    signal,
    fetch: attachments && ((prepared: Request) => upload(prepared, attachments, signal)),
  };
  try {
    // `caller` has checked the route and its options against each other.
    const { data } = await client.request(method, route as never, init as never);
    return data;
  } catch (error) {
    throw error instanceof Fault ? error : new Fault("UNREACHABLE");
  }
}

async function throwIfFailed(response: Response): Promise<undefined> {
  const { ok, status, statusText } = response;
  const wantsLogin = response.type === "opaqueredirect" || status === 401;
  if (wantsLogin || ok) signedOut.value = wantsLogin;
  if (wantsLogin) throw new Fault("SIGNED_OUT", "", 401);

  if (status !== 204 && !response.headers.get("Content-Type")?.includes("json")) {
    // The answer is a proxy's own page.
    throw status >= 500 ? new Fault("UNREACHABLE") : new Fault(`HTTP_${status}`, statusText, status);
  }
  if (ok) return;
  // The owner's listener says {error, message}, and the public door {code, error_description}.
  const body = (await response.json()) as Partial<Record<"error" | "message" | "code" | "error_description", string>>;
  throw new Fault(body.code ?? body.error ?? `HTTP_${status}`, body.message ?? body.error_description, status);
}
