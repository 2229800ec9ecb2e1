import { Check, Globe, X } from "lucide-preact";
import { Button } from "../../ui/Button";
import { Outcome } from "../cards/ApprovalCard";
import { CardFrame, type CardProps } from "../cards/CardFrame";
import { revealHidden } from "../cards/reveal";
import { askerOf, t as cards } from "../cards/text";
import { CodeBlock } from "../markdown/CodeBlock";
import { guestNames as t } from "./names";

export function GuestRequestCard({ card, answer }: CardProps) {
  const open = card.status === "open";
  const isProposal = (JSON.parse(card.detail) as { kind?: unknown }).kind === "surface_proposal";
  const buttons = (
    <>
      <Button variant="primary" icon={Check} onClick={() => answer({ choice: "allow" })}>
        {cards.allow}
      </Button>
      <Button icon={X} onClick={() => answer({ choice: "deny" })}>
        {cards.deny}
      </Button>
    </>
  );
  return (
    <CardFrame
      icon={Globe}
      title={isProposal ? t.proposes(card.reason) : t.asks(card.reason, askerOf(card))}
      subtitle={t.fromOutside}
      at={card.at}
      open={open}
      footer={open ? buttons : <Outcome card={card} />}
    >
      <CodeBlock wrap code={revealHidden(card.detail)} language="json" />
      {open && <p class="muted small">{isProposal ? t.written : t.whole}</p>}
    </CardFrame>
  );
}
