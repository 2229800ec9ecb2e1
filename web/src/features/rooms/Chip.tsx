import { Check } from "lucide-preact";
import type { BotSummary } from "../../api/schema";
import { Avatar } from "../../ui/Avatar";
import { faceOf } from "../bots/store";

/** A member as a button. With `pressed` it is a toggle. */
export function Chip({ bot, pressed, onClick }: { bot: BotSummary; pressed?: boolean; onClick: () => void }) {
  return (
    <button type="button" class="chip" aria-pressed={pressed} title={bot.displayName} onClick={onClick}>
      <Avatar face={faceOf(bot)} size={22} />
      <span class="truncate">{bot.name}</span>
      {pressed && <Check size={14} aria-hidden />}
    </button>
  );
}

export const toggled = (ids: string[], id: string) =>
  ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
