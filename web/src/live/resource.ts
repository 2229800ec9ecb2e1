import { batch, effect, signal, type ReadonlySignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { api } from "../api/client";
import { asFault, isTemporary, type Fault } from "../api/fault";
import type { Answer, OptionsArgument, Route } from "../api/routes";
import { coalesced } from "../lib/async";
import { on } from "./events";

/** The answer to a GET, kept current. */
export interface Resource<T> {
  /** Undefined until the first answer. A later failure leaves the last answer in place. */
  data: ReadonlySignal<T | undefined>;
  fault: ReadonlySignal<Fault | undefined>;
  /** Never rejects. */
  reload: () => Promise<void>;
}

export interface Freshness {
  /** The kinds of `changed` event that make it stale. */
  changes?: string[];
  /** For what no event announces: read again every so many milliseconds while the page is in view. */
  every?: number;
}

type Get = Route<"get">;
type ReadOptions<R extends Get> = OptionsArgument<"get", R, Freshness>;

/** A resource that the whole app shares. */
export function resource<R extends Get>(route: R, ...options: ReadOptions<R>) {
  const shared = idleResource<R>(route, options);
  keepFresh(shared, options[0]);
  return shared;
}

/** A resource that lives as long as its component. It starts afresh when the route or its values change. */
export function useResource<R extends Get>(route: R, ...options: ReadOptions<R>) {
  const own = useMemo(() => idleResource<R>(route, options), [route, JSON.stringify(options)]);
  useEffect(() => keepFresh(own, options[0]), [own]);
  return own;
}

/** Its callers have checked the options against the route. To do so again for any route is too much for tsc. */
const read = api.get as (route: string, options: unknown) => Promise<unknown>;

/** A resource that reads nothing until it is given to `keepFresh`. */
export function idleResource<R extends Get>(route: R, options: ReadOptions<R>): Resource<Answer<"get", R>> {
  const data = signal<Answer<"get", R>>();
  const fault = signal<Fault>();
  const reload = coalesced(async () => {
    try {
      const answer = (await read(route, options[0])) as Answer<"get", R>;
      batch(() => {
        data.value = answer;
        fault.value = undefined;
      });
    } catch (error) {
      fault.value = asFault(error);
    }
  });
  return { data, fault, reload };
}

const RETRY_AFTER = 3_000;

/** Reads now and whenever the answer may be stale. Returns a way to stop. */
export function keepFresh(
  { fault, reload }: Omit<Resource<unknown>, "data">,
  { changes = [], every }: Freshness = {},
): () => void {
  const stops = [
    // No later event need come to prompt another read after a temporary fault.
    effect(() => {
      if (!fault.value || !isTemporary(fault.value)) return;
      const retry = setTimeout(() => void reload(), RETRY_AFTER);
      return () => clearTimeout(retry);
    }),
    on("resync", () => void reload()),
    on("changed", ({ kind }) => changes.includes(kind) && void reload()),
  ];
  const timer = every ? setInterval(() => document.hidden || void reload(), every) : undefined;
  void reload();
  return () => {
    clearInterval(timer);
    for (const stop of stops) stop();
  };
}
