import type { BotSummary } from "../../api/schema";
import { address } from "../../lib/address";
import { on } from "../../live/events";
import { resource } from "../../live/resource";
import { avatarSrc, type Face, type Presence } from "../../ui";
import { t } from "./text";

export const bots = resource("/api/bots", { query: { avatar: "omit" }, changes: ["bots", "cards"] });

on("item", ({ kind }) => kind === "bots" && void bots.reload());

export const botById = (id: string) => bots.data.value?.bots.find((bot) => bot.id === id);

/** A bot's name for a screen, which never shows an id in its place. */
export const botName = (id: string, form: "name" | "displayName" = "name") =>
  botById(id)?.[form] ?? (bots.data.value ? t.deletedBot : "…");

/** A CLI that a bot already uses is one that is signed in. */
export const suggestedHarness = () => bots.data.value?.bots[0]?.harness ?? "claude";

export const faceOf = ({ id, name, color, avatarVersion }: BotSummary): Face => ({
  name,
  color,
  src: avatarSrc(address`/api/bots/${id}`, avatarVersion),
});

export const presenceOf = (bot: BotSummary): Presence => (bot.working ? "working" : bot.online ? "idle" : "offline");
