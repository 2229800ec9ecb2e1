import "../signals/signals.css";
import { MessageSquarePlus, Shrink, Sparkles, type LucideIcon } from "lucide-preact";
import type { RefObject } from "preact";
import { useId, useState } from "preact/hooks";
import { useResource } from "../../live/resource";
import { toastFault } from "../../ui";
import { draftOf } from "../composer/draft";
import { useOptionKeys } from "../composer/optionKeys";
import { beginConversation, compact } from "./actions";
import { t } from "./text";

interface Props {
  botId: string;
  box: RefObject<HTMLTextAreaElement | null>;
  typed: string;
}

interface Command {
  name: string;
  icon: LucideIcon;
  detail: string;
  /** What takes the place of the typed text. */
  text?: string;
  run?: (botId: string) => Promise<void>;
}

/** The commands and skills whose names begin with what was typed after the slash. */
export function CommandList({ botId, box, typed }: Props) {
  const id = useId();
  const [step, setStep] = useState(0);
  const [closedAt, setClosedAt] = useState<string>();
  const skills = useResource("/api/bots/{botId}/skills", { path: { botId } }).data.value?.skills ?? [];
  const commands: Command[] = [
    { name: "compact", icon: Shrink, detail: t.compactDetail, run: compact },
    { name: "new", icon: MessageSquarePlus, detail: t.beginDetail, run: beginConversation },
    ...skills.map(({ name, description }) => ({ name, icon: Sparkles, detail: description, text: t.useSkill(name) })),
  ];
  const offered = closedAt === typed ? [] : commands.filter(({ name }) => name.toLowerCase().startsWith(typed));
  const active = offered.at(step % offered.length);

  function choose({ text = "", run }: Command) {
    draftOf({ kind: "bots", id: botId }).text.value = text;
    run?.(botId).catch(toastFault);
  }

  useOptionKeys(box, {
    activeId: active && `${id}-${offered.indexOf(active)}`,
    move: (by) => setStep(step + by),
    choose: () => active && choose(active),
    close: () => setClosedAt(typed),
  });

  if (!active) return null;
  return (
    // The box keeps the focus, and so a phone keeps its keyboard.
    <div class="completion" onMouseDown={(event) => event.preventDefault()}>
      <ul role="listbox" aria-label={t.commands}>
        {offered.map((command, index) => (
          <li id={`${id}-${index}`} role="option" aria-selected={command === active} onClick={() => choose(command)}>
            <command.icon size={18} aria-hidden />
            <span class="truncate">
              /{command.name} <span class="muted small">{command.detail}</span>
            </span>
          </li>
        ))}
      </ul>
      <p class="muted small">{t.commandsHint}</p>
    </div>
  );
}
