import "./cards.css";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { AnswerCardRequest, Card } from "../../api/schema";
import { Time } from "../conversation/Message";

export interface CardProps {
  card: Card;
  answer: (body: AnswerCardRequest) => Promise<void>;
  /** For a card that has been closed by another route. */
  reread: () => Promise<void>;
}

interface Props {
  icon: LucideIcon;
  title: string;
  subtitle?: string;
  at?: string;
  open: boolean;
  /** The buttons while it is open, and afterwards how it ended. */
  footer: ComponentChildren;
  children?: ComponentChildren;
}

export function CardFrame({ icon: Icon, title, subtitle, at, open, footer, children }: Props) {
  return (
    <div class="card" role="group" aria-label={title} data-open={open}>
      <div class="card-head">
        <span class="card-icon">
          <Icon size={18} aria-hidden />
        </span>
        <p>
          <strong>{title}</strong>
          {subtitle && <span class="muted small">{subtitle}</span>}
        </p>
        <span class="message-meta">{at && <Time at={at} />}</span>
      </div>
      {children}
      {footer && <div class="cluster">{footer}</div>}
    </div>
  );
}
