import type { Client, ClientPathsWithMethod, FetchResponse, RequestBodyOption } from "openapi-fetch";
import type { paths as PublicPaths } from "../people/schema";
import type { paths as OwnerPaths } from "./schema";
import type { Attachments } from "./upload";

/** The owner's app and the people's share this client. A route that both doors have has one shape on both. */
type paths = OwnerPaths & Omit<PublicPaths, keyof OwnerPaths>;

/** What bots and rooms both have is also at /api/{kind}/{id}/..., whose variables a Conversation fills. */
export type Routes = paths & {
  [Rest in SharedRest<keyof paths> as `/api/{kind}/{id}/${Rest}`]: paths[Extract<keyof paths, BotOrRoom<Rest>>];
};
type BotOrRoom<Rest extends string> = `/api/bots/{botId}/${Rest}` | `/api/rooms/{roomId}/${Rest}`;
type SharedRest<R> = R extends `/api/bots/{botId}/${infer Rest}`
  ? BotOrRoom<Rest> extends keyof paths
    ? Rest
    : never
  : never;

export type Method = "get" | "post" | "put" | "patch" | "delete";
export type Route<M extends Method> = ClientPathsWithMethod<Client<Routes>, M>;

type Operation<M extends Method, R extends Route<M>> = NonNullable<Routes[R][M]>;
type Variables<R> = R extends `${string}{${infer Name}}${infer Rest}` ? Name | Variables<Rest> : never;

export type Answer<M extends Method, R extends Route<M>> = Exclude<
  FetchResponse<Operation<M, R>, object, "application/json">,
  { error: object }
>["data"];

/** The options of any call. `Options` narrows them to those of one route. */
export interface CallOptions {
  path?: object;
  query?: object;
  header?: object;
  body?: unknown;
  signal?: AbortSignal;
  attachments?: Attachments;
  /** A write's Idempotency-Key, for a caller that has to keep it across a reload. Others get one by themselves. */
  key?: string;
  /** How many milliseconds a write may be silent before it is sent again, for one that is known to be slow. */
  patience?: number;
}

export type Options<M extends Method, R extends Route<M>> = Pick<
  CallOptions,
  "signal" | "attachments" | "key" | "patience"
> &
  ([Variables<R>] extends [never] ? unknown : { path: Record<Variables<R>, string | number> }) &
  Pick<Operation<M, R>["parameters"], "query" | "header"> &
  RequestBodyOption<Operation<M, R>>;

/** The options may be left out where the route needs none. */
export type OptionsArgument<M extends Method, R extends Route<M>, More = unknown> =
  object extends Options<M, R> ? [(Options<M, R> & More)?] : [Options<M, R> & More];
