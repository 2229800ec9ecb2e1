import { useSignalEffect } from "@preact/signals";
import { entries } from "../features/list/sections";
import { needsOwner } from "../features/list/unread";
import { isOpen } from "../features/conversation/conversation";

/** Names the tab after the open conversation, and counts in it those that need the owner. */
export function useTitle(): void {
  useSignalEffect(() => {
    const count = entries.value.filter(needsOwner).length;
    const open = entries.value.find(({ conversation }) => isOpen(conversation));
    document.title = `${count ? `(${count}) ` : ""}${open ? `${open.face.name} · ` : ""}BellTeam`;
  });
}
