import { Check, ShieldQuestion, X } from "lucide-preact";
import type { Card } from "../../api/schema";
import { Button } from "../../ui/Button";
import { Badge } from "../../ui/states";
import { botById } from "../bots/store";
import { CodeBlock } from "../markdown/CodeBlock";
import { CardFrame } from "./CardFrame";
import type { CardProps } from "./CardView";
import { revealHidden } from "./reveal";
import { t } from "./text";

const languages: Partial<Record<string, string>> = { command: "shell", diff: "diff", json: "json" };

export function ApprovalCard({ card, answer }: CardProps) {
  const open = card.status === "open";
  const buttons = (
    <>
      <Button variant="primary" icon={Check} onClick={() => answer({ choice: "allow" })}>
        {t.allow}
      </Button>
      <Button icon={X} onClick={() => answer({ choice: "deny" })}>
        {t.deny}
      </Button>
    </>
  );
  return (
    <CardFrame
      icon={ShieldQuestion}
      title={t.asks(botById(card.botId)?.name ?? card.botId)}
      subtitle={card.title}
      at={card.at}
      open={open}
      footer={open ? buttons : <Outcome card={card} />}
    >
      {card.reason && <p class="verbatim">{card.reason}</p>}
      {card.detail && <CodeBlock wrap code={revealHidden(card.detail)} language={languages[card.format ?? ""]} />}
    </CardFrame>
  );
}

function Outcome({ card }: { card: Card }) {
  if (card.status === "withdrawn") return <Badge>{t.withdrawn}</Badge>;
  return card.answer === "allow" ? <Badge tone="good">{t.allowed}</Badge> : <Badge tone="danger">{t.denied}</Badge>;
}
