import "./cards.css";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { AnswerCardRequest, Card } from "../../api/schema";
import { Time } from "../conversation/Message";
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
  /** How it ended. */
  outcome: ComponentChildren;
  children?: ComponentChildren;
}

export function CardFrame({ card, icon: Icon, title, subtitle, buttons, outcome, children }: Props) {
  const open = card.status === "open";
  const footer = open ? buttons : outcome;
  return (
    <div class="card stack" role="group" aria-label={title} data-open={open}>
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
