import { computed } from "@preact/signals";
import { Bot } from "lucide-preact";
import type { Recent } from "../../api/schema";
import { requestOf } from "../cards/request";
import type { ListSection } from "../list/entry";
import { trackUnread } from "../list/unread";
import { plainPreview } from "../markdown/parse";
import { errorText } from "./error";
import { bots, faceOf, presenceOf } from "./store";
import { t } from "./text";

const entries = computed(() =>
  bots.data.value?.bots.map((bot) => ({
    conversation: { kind: "bots" as const, id: bot.id },
    face: faceOf(bot),
    position: bot.position,
    presence: presenceOf(bot),
    preview: bot.recent ? preview(bot.recent) : "",
    at: bot.recent?.at,
    lastIncomingId: bot.lastIncomingId,
    openCards: bot.openCards,
  })),
);

trackUnread("bots", () => entries.value);

function preview(recent: Recent): string {
  const { kind, direction, message, image, sentByName } = recent;
  const text = plainPreview(message) || (image ? t.image : "");
  if (["card", "owner_question", "secret_request"].includes(kind ?? ""))
    return t.cardPreview(plainPreview(requestOf(message)));
  if (kind === "peer") return `${direction === "sent" ? "↗\ufe0e" : "↙\ufe0e"} ${text}`;
  if (sentByName) return `${t.sentBy(sentByName)}: ${text}`;
  if (direction === "outgoing") return t.ownPreview(text);
  return recent.reason ? plainPreview(errorText(recent)) : text;
}

export const members: ListSection = {
  title: () => t.members,
  source: bots,
  entries,
  create: { href: "/new/bot", label: () => t.newBot },
  empty: { icon: Bot, title: () => t.noBots, text: () => t.noBotsHint },
};
