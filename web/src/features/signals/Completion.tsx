import "./signals.css";
import type { RefObject } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import { Avatar, type Face } from "../../ui";
import { useOptionKeys } from "../composer/optionKeys";
import { bestMatches } from "../list/entry";
import { t } from "./text";

/** An @ that is no part of an address, and what follows it up to the caret. */
const BEGUN = /(?<![\w/\\@+=`])[@＠][^\s@＠]{0,40}$/;

export interface Mentionable {
  id: string;
  name: string;
  position?: string;
  face: Face;
}

interface Props {
  members: Mentionable[];
  box: RefObject<HTMLTextAreaElement | null>;
}

/** Offers a room's members while an @ is being typed in the box. */
export function Completion({ members, box }: Props) {
  const id = useId();
  const [begun, setBegun] = useState<string>();
  const [step, setStep] = useState(0);
  const offered = begun ? bestMatches(members, begun.slice(1)) : [];
  const active = offered.at(step % offered.length);

  function complete(member: Mentionable) {
    const field = box.current;
    if (!field || !begun) return;
    const hasNamesake = members.some((other) => other !== member && other.name === member.name);
    const mention = `@${hasNamesake ? `${member.name} ${member.position ?? ""}`.trim() : member.name} `;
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
        {offered.map((member) => (
          <li
            id={`${id}-${member.id}`}
            role="option"
            aria-selected={member === active}
            onClick={() => complete(member)}
          >
            <Avatar face={member.face} size={24} />
            <span class="truncate">
              {member.name} <span class="muted small">{member.position}</span>
            </span>
          </li>
        ))}
      </ul>
      <p class="muted small">{t.hint}</p>
    </div>
  );
}
