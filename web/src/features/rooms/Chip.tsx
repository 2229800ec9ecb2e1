import { Check } from "lucide-preact";
import type { BotSummary } from "../../api/schema";
import { Avatar } from "../../ui/Avatar";
import { faceOf } from "../bots/store";

interface Props {
  /** An id stands for a member that the list of bots lacks. */
  bot: BotSummary | string;
  pressed?: boolean;
  onClick: () => void;
}

/** A member as a button. With `pressed` it is a toggle. */
export function Chip({ bot, pressed, onClick }: Props) {
  const [face, title] = typeof bot === "string" ? [{ name: bot }, bot] : [faceOf(bot), bot.displayName];
  return (
    <button type="button" class="chip" aria-pressed={pressed} title={title} onClick={onClick}>
      <Avatar face={face} size={22} />
      <span class="truncate">{face.name}</span>
      {pressed && <Check size={14} aria-hidden />}
    </button>
  );
}

export const toggled = (ids: string[], id: string) =>
  ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
