import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

/** Somebody else's HTTP service, on loopback. It keeps the bodies that it gets, and answers as the test says. */
export class Service {
  readonly bodies: Buffer[] = [];
  answer: () => [status: number, json: object] | Promise<[number, object]> = () => [200, {}];

  private readonly server = createServer((request, response) => {
    void buffer(request).then(async (body) => {
      this.bodies.push(body);
      const [status, json] = await this.answer();
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(json));
    });
  });

  static async start(): Promise<Service> {
    const service = new Service();
    await once(service.server.listen(0, "127.0.0.1"), "listening");
    return service;
  }

  get origin(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
