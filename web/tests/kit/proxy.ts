import { once } from "node:events";
import { createServer, request, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export type Mode =
  | "pass"
  /** Connections break. */
  | "down"
  /** The event stream's bytes are held back. */
  | "buffer"
  /** Everything is sent to a login page, and visiting that signs in. */
  | "login"
  /** Writes reach the server, but nothing comes back, and all other connections break. */
  | "oneWay"
  /** A write is taken, and neither passed on nor answered. */
  | "stallWrites"
  /** A send reaches the server, and the connection breaks before its answer. */
  | "loseAnswers";

/** A reverse proxy that misbehaves in the ways that real ones and real networks do. */
export class Proxy {
  /** Every request, as "GET /path". */
  readonly seen: string[] = [];
  /** All that the event streams have carried. */
  streamed = "";
  private mode: Mode = "pass";
  private readonly streams = new Set<ServerResponse>();
  private readonly listener = createServer((incoming, outgoing) => this.serve(incoming, outgoing));

  private constructor(private readonly upstream: number) {}

  static async start(upstream: number): Promise<Proxy> {
    const proxy = new Proxy(upstream);
    await once(proxy.listener.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get origin(): string {
    return `http://bellteam.local:${(this.listener.address() as AddressInfo).port}`;
  }

  get openStreams(): number {
    return this.streams.size;
  }

  become(mode: Mode): void {
    this.mode = mode;
    if (["down", "oneWay", "login"].includes(mode)) this.listener.closeAllConnections();
  }

  stop(): void {
    this.listener.close().closeAllConnections();
  }

  private serve(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const { method, url = "", headers } = incoming;
    this.seen.push(`${method} ${url}`);
    const { mode } = this;
    if (mode === "down" || (mode === "oneWay" && method === "GET")) return void outgoing.destroy();
    if (mode === "stallWrites" && method !== "GET") return;
    if (this.mode === "login") return this.login(incoming, outgoing);

    const isStream = url.startsWith("/api/events");
    if (isStream) this.streams.add(outgoing);
    const forwarded = request({ host: "127.0.0.1", port: this.upstream, method, path: url, headers }, (answer) => {
      if (mode === "oneWay" || (mode === "loseAnswers" && method === "POST")) return void outgoing.destroy();
      if (isStream) answer.on("data", (chunk) => (this.streamed += String(chunk)));
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers);
      answer.on("data", (chunk) => (isStream && this.mode === "buffer") || outgoing.write(chunk));
      answer.on("end", () => outgoing.end());
      answer.on("error", () => outgoing.destroy());
    });
    forwarded.on("error", () => outgoing.destroy());
    outgoing.on("close", () => {
      this.streams.delete(outgoing);
      forwarded.destroy();
    });
    incoming.pipe(forwarded);
  }

  private login({ url = "", headers }: IncomingMessage, outgoing: ServerResponse): void {
    const back = new URL(url, this.origin).searchParams.get("back");
    if (back && !headers.accept?.includes("text/html")) return void outgoing.end("A person signs in here.");
    if (back) this.mode = "pass";
    outgoing.writeHead(302, { Location: back ?? `/login?back=${encodeURIComponent(url)}` }).end();
  }
}
