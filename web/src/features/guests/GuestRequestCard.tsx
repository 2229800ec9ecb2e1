import { Globe } from "lucide-preact";
import { AllowOrDeny, Outcome } from "../cards/ApprovalCard";
import { CardFrame, type CardProps } from "../cards/CardFrame";
import { revealHidden } from "../cards/reveal";
import { askerOf } from "../cards/text";
import { CodeBlock } from "../markdown/CodeBlock";
import { guestNames as t } from "./names";

export function GuestRequestCard({ card, answer }: CardProps) {
  const isProposal = (JSON.parse(card.detail) as { kind?: unknown }).kind === "surface_proposal";
  return (
    <CardFrame
      card={card}
      icon={Globe}
      title={isProposal ? t.proposes(card.reason) : t.asks(card.reason, askerOf(card))}
      subtitle={t.fromOutside}
      buttons={<AllowOrDeny answer={answer} />}
      outcome={<Outcome card={card} />}
    >
      <CodeBlock wrap code={revealHidden(card.detail)} language="json" />
      {card.status === "open" && <p class="muted small">{isProposal ? t.written : t.whole}</p>}
    </CardFrame>
  );
}
