import { computed } from "@preact/signals";
import { api } from "../../api/client";
import { language } from "../../lib/i18n";
import { resource } from "../../live/resource";
import { bots } from "../bots/store";

export const setup = resource("/api/setup", { changes: ["setup"] });

/** Whether the home screen is the first run. It is also while that is unknown, so that no empty list flashes by. */
export const isFirstRun = computed(() => {
  const all = bots.data.value?.bots;
  const known = setup.data.value;
  if (!known) return all?.length === 0 && !setup.fault.value;
  return known.phase !== "ready" && !all?.some(({ id }) => id !== known.guideBotId);
});

export const chooseHarness = (harness: string) =>
  api.post("/api/setup/harness", { body: { harness, language: language.value } }).then(setup.reload);

export const startGuide = () => api.post("/api/setup/start", { body: { language: language.value } });
