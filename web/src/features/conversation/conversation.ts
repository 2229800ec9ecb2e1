import { path } from "../../api/client";
import { pathname } from "../../app/router";

/** A chat with one bot, or a room. */
export interface Conversation {
  kind: "bots" | "rooms";
  id: string;
}

/** Its address in the app, which also serves as its key. */
export const conversationUrl = ({ kind, id }: Conversation) => path`/${kind}/${id}`;

export const conversationApi = (conversation: Conversation) => `/api${conversationUrl(conversation)}`;

export const isOpen = (conversation: Conversation) =>
  `${pathname.value}/`.startsWith(`${conversationUrl(conversation)}/`);

/** Makes a function that gives each conversation a value of its own, created on first use. */
export function perConversation<T>(create: (conversation: Conversation) => T): (conversation: Conversation) => T {
  const values = new Map<string, T>();
  return (conversation) => {
    const key = conversationUrl(conversation);
    const value = values.get(key) ?? create(conversation);
    values.set(key, value);
    return value;
  };
}
