import { Bot } from "lucide-preact";
import { isGuest } from "../../features/guests/names";
import { useResource } from "../../live/resource";
import type { Face } from "../../ui";

export const isBot = (memberId: string) => memberId !== "user" && !isGuest(memberId);

export const memberFace = (id: string, name: string): Face => ({ name, icon: isBot(id) ? Bot : undefined });

/** A room with its members: the owner, the bots, and the 50 guests seen last. */
export const useMembers = (roomId: string) =>
  useResource("/rooms/{room_id}", { path: { room_id: roomId }, changes: ["guests"] });
