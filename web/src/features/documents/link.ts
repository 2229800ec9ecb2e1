import { address } from "../../lib/address";

/** A document in its room. */
export interface DocumentRef {
  roomId: string;
  kind: string;
  name: string;
}

/** Its address in the app. */
export const documentUrl = ({ roomId, kind, name }: DocumentRef) => address`/rooms/${roomId}/documents/${kind}/${name}`;

/** [[kind/name]], which may have a room's id before it, or be the file's path in a bot's folder. */
export const LINK =
  /^\[\[(?:(?:documents\/)?([a-z0-9-]{1,64})\/)?([\p{L}\p{N}][\p{L}\p{N}\p{M}_-]{0,49})\/([\p{L}\p{N}][\p{L}\p{N}\p{M}_. ,()・-]{0,152})\]\]/u;

/** Where a link leads. One with no room is to the room that is open, if any. */
export function parseLink(link: string): DocumentRef | undefined {
  const [, roomId = /^\/rooms\/([^/]+)/.exec(location.pathname)?.[1], kind, name] = LINK.exec(link) ?? [];
  return roomId && kind && name ? { roomId, kind, name: name.trim().replace(/\.md$/i, "") } : undefined;
}
