import { batch, effect, signal, type ReadonlySignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { api } from "../api/client";
import { asFault, isPassing, type Fault } from "../api/fault";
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

/** A resource that the whole app shares. */
export function resource<T>(url: string, freshness: Freshness = {}): Resource<T> {
  const shared = create<T>(url);
  keepFresh(shared, freshness);
  return shared;
}

/** A resource that lives as long as its component. */
export function useResource<T>(url: string, freshness: Freshness = {}): Resource<T> {
  const own = useMemo(() => create<T>(url), [url]);
  useEffect(() => keepFresh(own, freshness), [own]);
  return own;
}

function create<T>(url: string): Resource<T> {
  const data = signal<T>();
  const fault = signal<Fault>();
  const reload = coalesced(async () => {
    try {
      const answer = await api.get<T>(url);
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

/** Reads again while `fault` is a passing one, since no later event need come to prompt it. */
export function retryWhilePassing(fault: ReadonlySignal<Fault | undefined>, read: () => Promise<void>): () => void {
  return effect(() => {
    if (!fault.value || !isPassing(fault.value)) return;
    const timer = setTimeout(() => void read(), RETRY_AFTER);
    return () => clearTimeout(timer);
  });
}

function keepFresh({ fault, reload }: Resource<unknown>, { changes = [], every }: Freshness): () => void {
  const stops = [
    retryWhilePassing(fault, reload),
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
