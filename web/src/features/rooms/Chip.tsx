import { Check } from "lucide-preact";
import { Avatar } from "../../ui";
import { botById, faceOf } from "../bots/store";

interface Props {
  /** It stands in for the name of a member that is no bot, as after a slip in room.json. */
  botId: string;
  pressed?: boolean;
  onClick: () => void;
}

/** A member as a button. With `pressed` it is a toggle. */
export function Chip({ botId, pressed, onClick }: Props) {
  const bot = botById(botId);
  const face = bot ? faceOf(bot) : { name: botId };
  return (
    <button type="button" class="chip" aria-pressed={pressed} title={bot?.displayName ?? botId} onClick={onClick}>
      <Avatar face={face} size={22} />
      <span class="truncate">{face.name}</span>
      {pressed && <Check size={14} aria-hidden />}
    </button>
  );
}

export const toggled = (ids: string[], id: string) =>
  ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
