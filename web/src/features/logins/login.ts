import { useEffect } from "preact/hooks";
import { api } from "../../api/client";
import type { ListLoginsResponse, LoginOffer } from "../../api/schema";
import { on } from "../../live/events";
import { useResource } from "../../live/resource";

export interface Offer extends LoginOffer {
  /** Its official login can be finished on this page. */
  relayed: boolean;
}

export const useOffers = () => useResource("/api/harness-auth", { changes: ["logins", "notices"] });

export const offersOf = ({ harnesses, otherHarnesses }: ListLoginsResponse): Offer[] => [
  ...harnesses.map((offer) => ({ ...offer, relayed: true })),
  ...otherHarnesses.map((offer) => ({ ...offer, relayed: false })),
];

export type Login = ReturnType<typeof useLogin>;

/** One CLI's login, and what can be done to it. */
export function useLogin(harness: string) {
  const path = { harness };
  const { data, fault, reload } = useResource("/api/harness-auth/{harness}", { path });
  // Each read may run the CLI, so another's change is no reason for one.
  useEffect(() => on("changed", ({ kind, id }) => kind === "logins" && id === harness && void reload()), [reload]);
  return {
    auth: data.value?.auth,
    fault: fault.value,
    start: () => api.post("/api/harness-auth/{harness}/start", { path }).then(reload),
    answer: (body: { text: string } | { key: string }) =>
      api.post("/api/harness-auth/{harness}/input", { path, body }).then(reload),
    /** Also forgets a login that has failed. */
    cancel: () => api.post("/api/harness-auth/{harness}/cancel", { path }).then(reload),
    saveKey: (apiKey: string) => api.put("/api/harness-auth/{harness}/key", { path, body: { apiKey } }).then(reload),
    removeKey: () => api.delete("/api/harness-auth/{harness}/key", { path }).then(reload),
  };
}
