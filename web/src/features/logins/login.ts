import { useEffect } from "preact/hooks";
import { api, path } from "../../api/client";
import type { GetLoginResponse, ListLoginsResponse, LoginOffer } from "../../api/schema";
import { on } from "../../live/events";
import { useResource } from "../../live/resource";

export interface Offer extends LoginOffer {
  /** Its official login can be finished on this page. */
  relayed: boolean;
}

export const useOffers = () => useResource<ListLoginsResponse>("/api/harness-auth", { changes: ["logins", "notices"] });

export const offersOf = ({ harnesses, otherHarnesses }: ListLoginsResponse): Offer[] => [
  ...harnesses.map((offer) => ({ ...offer, relayed: true })),
  ...otherHarnesses.map((offer) => ({ ...offer, relayed: false })),
];

export type Login = ReturnType<typeof useLogin>;

/** One CLI's login, and what can be done to it. */
export function useLogin(harness: string) {
  const url = path`/api/harness-auth/${harness}`;
  const { data, fault, reload } = useResource<GetLoginResponse>(url);
  // Each read may run the CLI, so another's change is no reason for one.
  useEffect(() => on("changed", ({ kind, id }) => kind === "logins" && id === harness && void reload()), [reload]);
  return {
    auth: data.value?.auth,
    fault: fault.value,
    start: () => api.post(`${url}/start`).then(reload),
    answer: (input: { text: string } | { key: string }) => api.post(`${url}/input`, input).then(reload),
    /** Also forgets a login that has failed. */
    cancel: () => api.post(`${url}/cancel`).then(reload),
    saveKey: (apiKey: string) => api.put(`${url}/key`, { apiKey }).then(reload),
    removeKey: () => api.delete(`${url}/key`).then(reload),
  };
}
