import "./signals.css";
import type { RefObject } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { BotSummary } from "../../api/schema";
import { Avatar } from "../../ui";
import { faceOf } from "../bots/store";
import { useOptionKeys } from "../composer/optionKeys";
import { bestMatches } from "../list/entry";
import { membersOf, roomById } from "../rooms/store";
import { t } from "./text";

/** An @ that is no part of an address, and what follows it up to the caret. */
const BEGUN = /(?<![\w/\\@+=`])[@＠][^\s@＠]{0,40}$/;

/** Offers a room's members while an @ is being typed in the box. */
export function Completion({ roomId, box }: { roomId: string; box: RefObject<HTMLTextAreaElement | null> }) {
  const id = useId();
  const [begun, setBegun] = useState<string>();
  const [step, setStep] = useState(0);
  const members = membersOf(roomById(roomId));
  const offered = begun ? bestMatches(members, begun.slice(1)) : [];
  const active = offered.at(step % offered.length);

  function complete(bot: BotSummary) {
    const field = box.current;
    if (!field || !begun) return;
    const hasNamesake = members.some((other) => other !== bot && other.name === bot.name);
    const mention = `@${hasNamesake ? `${bot.name} ${bot.position}`.trim() : bot.name} `;
    field.setRangeText(mention, field.selectionStart - begun.length, field.selectionStart, "end");
    field.dispatchEvent(new Event("input"));
  }

  useOptionKeys(box, {
    activeId: active && `${id}-${active.id}`,
    move: (by) => setStep(step + by),
    choose: () => active && complete(active),
    close: () => setBegun(undefined),
  });

  useEffect(() => {
    const field = box.current;
    if (!field) return;
    const listening = new AbortController();
    const look = ({ type }: Event) => {
      const beforeCaret = field.value.slice(Math.max(0, field.selectionStart - 50), field.selectionStart);
      setBegun(type === "blur" ? undefined : BEGUN.exec(beforeCaret)?.[0]);
      setStep(0);
    };
    for (const type of ["input", "click", "blur"]) field.addEventListener(type, look, { signal: listening.signal });
    const close = () => setBegun(undefined);
    const leaves = ({ key }: KeyboardEvent) => /^(ArrowLeft|ArrowRight|Home|End)$/.test(key) && close();
    field.addEventListener("keydown", leaves, { signal: listening.signal });
    field.form?.addEventListener("submit", close, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  if (!active) return null;
  return (
    // The box keeps the focus, and so a phone keeps its keyboard.
    <div class="completion" onMouseDown={(event) => event.preventDefault()}>
      <ul role="listbox" aria-label={t.completions}>
        {offered.map((bot) => (
          <li id={`${id}-${bot.id}`} role="option" aria-selected={bot === active} onClick={() => complete(bot)}>
            <Avatar face={faceOf(bot)} size={24} />
            <span class="truncate">
              {bot.name} <span class="muted small">{bot.position}</span>
            </span>
          </li>
        ))}
      </ul>
      <p class="muted small">{t.hint}</p>
    </div>
  );
}
