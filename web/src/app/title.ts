import { useSignalEffect, type ReadonlySignal } from "@preact/signals";
import { isOpen } from "../features/conversation/conversation";
import type { Entry } from "../features/list/entry";
import { needsOwner } from "../features/list/unread";

/** Names the tab after the open conversation, and counts in it those that are unread or wait for an answer. */
export function useTitle(entries: ReadonlySignal<Entry[] | undefined>): void {
  useSignalEffect(() => {
    const count = entries.value?.filter(needsOwner).length;
    const open = entries.value?.find(({ conversation }) => isOpen(conversation));
    document.title = `${count ? `(${count}) ` : ""}${open ? `${open.face.name} · ` : ""}BellTeam`;
  });
}
