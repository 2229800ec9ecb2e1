import { Check, ChevronDown, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Card } from "../../api/schema";
import { Badge } from "../../ui";
import { Time } from "../conversation/Message";
import { revealHidden } from "./reveal";
import { t } from "./text";

interface Props {
  card: Card;
  title: string;
  /** What it asked for, where the card has no summary. */
  subtitle: string;
  outcome: ComponentChildren;
  /** Shown, and so loaded, only while it is unfolded. */
  more?: ComponentChildren;
  children: ComponentChildren;
}

/** An answered approval: one line, which opens to all that the card showed. */
export function FoldedCard({ card, title, subtitle, outcome, more, children }: Props) {
  const [unfolded, setUnfolded] = useState(false);
  const Icon = card.answer === "allow" ? Check : X;
  return (
    <details class="card card-folded" aria-label={title} onToggle={(event) => setUnfolded(event.currentTarget.open)}>
      <summary>
        <Icon size={16} aria-hidden />
        {card.summary ? (
          <code class="truncate">{revealHidden(card.summary)}</code>
        ) : (
          <span class="truncate">{subtitle}</span>
        )}
        {card.result ? <Result {...card.result} /> : outcome}
        <ChevronDown size={16} aria-hidden />
      </summary>
      <div class="stack">
        {children}
        {card.denial && <p class="verbatim">{t.yourReason(card.denial)}</p>}
        {unfolded && more}
        <p class="muted small cluster">
          {card.closedAt && <Time at={card.closedAt} />}
          {card.device && <span>{t.answeredOn(card.device)}</span>}
        </p>
      </div>
    </details>
  );
}

function Result({ failed, exitCode }: NonNullable<Card["result"]>) {
  if (!failed) return <Badge tone="good">{t.done}</Badge>;
  return <Badge tone="danger">{exitCode ? t.exitStatus(exitCode) : t.failed}</Badge>;
}
