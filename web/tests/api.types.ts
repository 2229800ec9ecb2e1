// Nothing runs this. `tsc` fails if the client accepts one of these mistakes.
import { api } from "../src/api/client";
import type { Schedule } from "../src/api/schema";
import { useResource } from "../src/live/resource";

export async function mistakes(): Promise<unknown[]> {
  // @ts-expect-error There is no such route.
  await api.get("/api/nothing");
  // @ts-expect-error The route has no such method.
  await api.delete("/api/bots");
  // @ts-expect-error The path's variable is missing.
  await api.get("/api/bots/{botId}");
  // @ts-expect-error The path's variable has another name.
  useResource("/api/bots/{botId}", { path: { id: "a" } });
  // @ts-expect-error The query has no such parameter.
  useResource("/api/usage", { query: { weeks: 1 } });
  // @ts-expect-error The body is missing.
  await api.post("/api/teams");
  // @ts-expect-error The body has no such field.
  await api.post("/api/teams", { body: { title: "a" } });
  // @ts-expect-error Rooms have no seats.
  await api.get("/api/{kind}/{id}/seats", { path: { kind: "rooms", id: "a" } });

  const answer = await api.get("/api/{kind}/{id}/schedules", { path: { kind: "rooms", id: "a" } });
  const schedules: Schedule[] = answer.schedules;
  // @ts-expect-error The answer has no such field.
  return [schedules, answer.bots as unknown];
}
