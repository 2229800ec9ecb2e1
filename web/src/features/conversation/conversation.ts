import { effect, signal } from "@preact/signals";
import { hash, navigate, pathname } from "../../app/router";
import { address } from "../../lib/address";

/** A chat with one bot, or a room. */
export interface Conversation {
  kind: "bots" | "rooms";
  id: string;
}

export interface ConversationProps {
  conversation: Conversation;
}

/** Names one of a conversation's schedules in a route. */
export type SchedulePath = Conversation & { scheduleId: string };

/** Its address in the app, which also serves as its key. */
export const conversationUrl = ({ kind, id }: Conversation) => address`/${kind}/${id}`;

/** The address of one message in its context. */
export const messageUrl = (conversation: Conversation, id: string) => conversationUrl(conversation) + address`#m-${id}`;

const linked = signal<{ url: string; id: string }>();

// It outlasts the address that named it, since a section of the details has an address of its own.
effect(() => {
  const url = pathname.value.split("/", 3).join("/");
  const id = /^#m-([\w-]+)$/.exec(hash.value)?.[1];
  if (id) linked.value = { url, id };
  else if (linked.peek()?.url !== url) linked.value = undefined;
});

/** The message at which the open conversation was opened, if any. */
export const linkedMessageId = () => linked.value?.id;

/** Opens the conversation afresh at its newest message. */
export function openAtNewest(): void {
  navigate(pathname.value, { replace: true });
  linked.value = undefined;
}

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
