import { path } from "../../api/client";
import type { BotSummary, ListBotsResponse } from "../../api/schema";
import { on } from "../../live/events";
import { resource } from "../../live/resource";
import { avatarSrc, type Face, type Presence } from "../../ui/Avatar";

export const bots = resource<ListBotsResponse>("/api/bots?avatar=omit", { changes: ["bots", "cards"] });

on("item", ({ kind }) => kind === "bots" && void bots.reload());

export const botById = (id: string) => bots.data.value?.bots.find((bot) => bot.id === id);

export const faceOf = ({ id, name, color, avatarVersion }: BotSummary): Face => ({
  name,
  color,
  src: avatarSrc(path`/api/bots/${id}`, avatarVersion),
});

export const presenceOf = (bot: BotSummary): Presence => (bot.working ? "working" : bot.online ? "idle" : "offline");
