import { useEffect } from "preact/hooks";
import { api } from "../../api/client";
import type { Signal } from "../../api/schema";
import { resource } from "../../live/resource";

const unread = resource("/api/signals", { query: { unread: true }, changes: ["signals"] });

/** The posts that mention the owner and are not yet read, newest first. */
export const unreadSignals = () => unread.data.value?.signals ?? [];

export async function markRead(signals: Signal[]): Promise<void> {
  if (signals.length === 0) return;
  await api.post("/api/signals/read", { body: { ids: signals.map(({ id }) => id) } });
  await unread.reload();
}

/** Opening a room reads its mentions. One that comes later stays, as nobody may be looking. */
export function useReadSignals(roomId: string): void {
  useEffect(() => {
    // If this fails they are still in the inbox.
    markRead(unreadSignals().filter((signal) => signal.roomId === roomId)).catch(() => {});
  }, [roomId, unread.data.value === undefined]);
}
