import { computed } from "@preact/signals";
import { members } from "../bots/members";
import type { ListSection } from "./entry";

export const listSections: ListSection[] = [members];

export const entries = computed(() => listSections.flatMap((section) => section.entries.value ?? []));
