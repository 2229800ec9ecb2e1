import { signal } from "@preact/signals";
import { Sparkles } from "lucide-preact";
import type { RoomSummary } from "../../api/schema";
import { perConversation } from "../conversation/conversation";
import { Chip, toggled } from "./Chip";
import { membersOf } from "./store";
import { t } from "./text";

/** The owner's choice in each room, which lasts as long as the page. */
const choiceIn = perConversation(() => signal<string[]>([]));

export const chosenIn = ({ id, memberIds }: RoomSummary) =>
  choiceIn({ kind: "rooms", id }).value.filter((chosen) => memberIds.includes(chosen));

/** Above the box: who is to answer the next post. */
export function Responders({ room }: { room: RoomSummary }) {
  const [members, chosen] = [membersOf(room), chosenIn(room)];
  const choose = (ids: string[]) => (choiceIn({ kind: "rooms", id: room.id }).value = ids);
  if (members.length === 0) return null;
  return (
    // The box keeps the focus, and so a phone keeps its keyboard.
    <div
      class="chips responders"
      role="group"
      aria-label={t.whoAnswers}
      onMouseDown={(event) => event.preventDefault()}
    >
      <button type="button" class="chip" aria-pressed={chosen.length === 0} onClick={() => choose([])}>
        <Sparkles size={15} aria-hidden />
        {t.automatic}
      </button>
      {members.map(({ id }) => (
        <Chip key={id} botId={id} pressed={chosen.includes(id)} onClick={() => choose(toggled(chosen, id))} />
      ))}
    </div>
  );
}
