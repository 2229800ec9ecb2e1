import { computed } from "@preact/signals";
import { members } from "../bots/members";
import { isOpen } from "../conversation/conversation";
import { roomList } from "../rooms/roomList";
import type { ListSection } from "./entry";

export const listSections: ListSection[] = [members, roomList];

export const entries = computed(() => listSections.flatMap((section) => section.entries.value ?? []));

/** The lists have loaded, and the address is that of none of their conversations. */
export const openIsUnlisted = computed(
  () => listSections.every((section) => section.entries.value) && !entries.value.some((it) => isOpen(it.conversation)),
);
