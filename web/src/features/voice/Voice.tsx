import { computed, effect, signal } from "@preact/signals";
import { resource } from "../../live/resource";
import type { ConversationProps } from "../conversation/conversation";

const settings = resource("/api/settings", { changes: ["settings"] });

const isOn = computed(() => settings.data.value?.settings.some(({ id, enabled }) => id === "transcription" && enabled));

// Not `lazy`, whose spinner and error would fill the composer.
const code = signal<typeof import("./Microphone")>();
effect(() => {
  if (isOn.value) import("./Microphone").then((module) => (code.value = module)).catch(() => {});
});

/** The composer's microphone, where the owner has switched transcription on. */
export function Voice({ conversation }: ConversationProps) {
  const Microphone = code.value?.Microphone;
  return isOn.value && Microphone ? <Microphone conversation={conversation} /> : null;
}
