import { Info } from "lucide-preact";
import { goUp, navigate, pathname } from "../../app/router";
import { stored } from "../../lib/stored";
import { wide } from "../../lib/viewport";
import { IconButton } from "../../ui";
import { conversationUrl, type Conversation } from "../conversation/conversation";
import { t } from "./text";

/** On a wide screen the details stay beside every conversation until the owner closes them. */
export const detailsPinned = stored("details", true);

/** Where a conversation's details are: beside it on a wide screen, and else on a screen of their own. */
export const detailsUrl = (conversation: Conversation) =>
  conversationUrl(conversation) + (wide.value && detailsPinned.value ? "" : "/details");

export function showDetails(conversation: Conversation): void {
  if (wide.value) detailsPinned.value = true;
  navigate(detailsUrl(conversation));
}

export function hideDetails(conversation: Conversation): void {
  if (wide.value) detailsPinned.value = false;
  goUp(conversationUrl(conversation));
}

export function DetailsButton({ conversation }: { conversation: Conversation }) {
  const shown = (wide.value && detailsPinned.value) || pathname.value.startsWith(`${conversationUrl(conversation)}/`);
  const toggle = () => (shown ? hideDetails : showDetails)(conversation);
  return <IconButton icon={Info} label={t.details} aria-expanded={shown} onClick={toggle} />;
}
