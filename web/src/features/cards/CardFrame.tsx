import "./cards.css";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { AnswerCardRequest, Card } from "../../api/schema";
import { useSteady } from "../../lib/steady";
import { Badge, Explanation } from "../../ui";
import { Time } from "../conversation/Message";
import { problemOf } from "./store";
import { t } from "./text";

export interface CardProps {
  card: Card;
  answer: (body: AnswerCardRequest) => Promise<void>;
  /** For a card that has been closed by another route. */
  reread: () => Promise<void>;
}

interface Props {
  card: Card;
  icon: LucideIcon;
  title: string;
  subtitle?: string;
  /** Shown while it is open. */
  buttons?: ComponentChildren;
  /** How it was answered. */
  outcome: ComponentChildren;
  children?: ComponentChildren;
}

export function CardFrame({ card, icon: Icon, title, subtitle, buttons, outcome, children }: Props) {
  const open = card.status === "open";
  const ending = card.status === "withdrawn" ? <Withdrawn card={card} /> : outcome;
  const footer = open ? buttons : ending;
  const steady = useSteady<HTMLDivElement>(open);
  return (
    <div class="card stack" role="group" aria-label={title} data-open={open} ref={steady}>
      <div class="card-head">
        <span class="card-icon">
          <Icon size={18} aria-hidden />
        </span>
        <p>
          <strong>{title}</strong>
          {subtitle && <span class="muted small">{subtitle}</span>}
        </p>
        <span class="message-meta">{card.at && <Time at={card.at} />}</span>
      </div>
      {children}
      {footer && (
        <div class="cluster">
          {footer}
          {card.device && <span class="muted small">{t.answeredOn(card.device)}</span>}
        </div>
      )}
    </div>
  );
}

function Withdrawn({ card }: { card: Card }) {
  const why = problemOf(card);
  const wasToAct = card.options.includes("allow");
  return (
    <>
      <Badge>{why && wasToAct ? t.notDone : t.withdrawn}</Badge>
      {card.always && <Badge tone="warning">{t.stillAlways}</Badge>}
      {why && (
        <p class="muted small">
          <Explanation of={why} />
        </p>
      )}
    </>
  );
}
