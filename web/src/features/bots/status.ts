import type { BotSummary } from "../../api/schema";
import { clockTime, dateAndTime, dayNumber } from "../../lib/time";
import { presenceText } from "../list/text";
import { presenceOf } from "./store";
import { t } from "./text";

/** The line below a bot's name. */
export function statusOf(bot: BotSummary): string {
  const [presence, until] = [presenceOf(bot), bot.limitedUntil];
  if (presence !== "limited" || !until || bot.resetUnknown) return presenceText[presence];
  return t.limitedUntil(dayNumber(until) === dayNumber(Date.now()) ? clockTime(until) : dateAndTime(until));
}
