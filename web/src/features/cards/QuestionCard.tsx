import { Check, MessageCircleQuestion } from "lucide-preact";
import { useState } from "preact/hooks";
import { Badge, Button, Form, TextField } from "../../ui";
import { CardFrame, type CardProps } from "./CardFrame";
import { askerOf, t } from "./text";

export function QuestionCard({ card, answer }: CardProps) {
  const outcome = (
    <>
      <Badge tone="good">{t.answered}</Badge>
      <span class="verbatim">{card.answer}</span>
    </>
  );
  return (
    <CardFrame card={card} icon={MessageCircleQuestion} title={t.question(askerOf(card))} outcome={outcome}>
      <p class="verbatim">{card.title}</p>
      {card.status === "open" && <Answers card={card} answer={answer} />}
    </CardFrame>
  );
}

/** One tap answers, unless several options may hold: then they go together with what was written. */
function Answers({ card, answer }: Pick<CardProps, "card" | "answer">) {
  const [picked, setPicked] = useState<string[]>([]);
  const [written, setWritten] = useState("");
  const toggle = (option: string) =>
    setPicked(card.options.filter((each) => picked.includes(each) !== (each === option)));
  const send = () => answer({ text: [...picked, written.trim()].filter(Boolean).join(", ") });
  return (
    <>
      <div class="card-options">
        {card.options.map((option, i) => (
          <Button
            icon={picked.includes(option) ? Check : undefined}
            aria-pressed={card.multiple && picked.includes(option)}
            onClick={() => (card.multiple ? toggle(option) : answer({ choice: option }))}
          >
            <span>
              {option} {card.optionNotes?.[i] && <span class="muted small">{card.optionNotes[i]}</span>}
            </span>
          </Button>
        ))}
      </div>
      {card.allowOther && (
        <Form onSubmit={send} submitLabel={t.answer}>
          <TextField rows={1} label={t.ownWords} required={picked.length === 0} value={written} onChange={setWritten} />
        </Form>
      )}
    </>
  );
}
