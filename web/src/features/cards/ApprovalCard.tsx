import { Check, ShieldQuestion, X } from "lucide-preact";
import type { Card } from "../../api/schema";
import { Badge, Button, confirm } from "../../ui";
import { CodeBlock } from "../markdown/CodeBlock";
import { CardFrame, type CardProps } from "./CardFrame";
import { reasonOf, requestOf } from "./request";
import { revealHidden } from "./reveal";
import { askerOf, t } from "./text";

const languages: Partial<Record<string, string>> = { command: "shell", diff: "diff", json: "json" };

export function ApprovalCard({ card, answer }: CardProps) {
  async function allowEverything() {
    const question = { title: t.alwaysTitle(askerOf(card)), text: t.alwaysText, action: t.alwaysAction, danger: true };
    if (await confirm(question)) await answer({ choice: "allow", always: true });
  }
  const buttons = (
    <>
      <AllowOrDeny answer={answer} />
      {card.offersAlways && (
        <Button variant="quiet" onClick={allowEverything}>
          {t.always}
        </Button>
      )}
    </>
  );
  return (
    <CardFrame
      card={card}
      icon={ShieldQuestion}
      title={t.asks(askerOf(card))}
      subtitle={requestOf(card.title)}
      buttons={buttons}
      outcome={<Outcome card={card} />}
    >
      {card.reason && <p class="verbatim">{reasonOf(card.reason)}</p>}
      {card.detail && <CodeBlock wrap code={revealHidden(card.detail)} language={languages[card.format ?? ""]} />}
    </CardFrame>
  );
}

export function AllowOrDeny({ answer }: Pick<CardProps, "answer">) {
  return (
    <>
      <Button variant="primary" icon={Check} onClick={() => answer({ choice: "allow" })}>
        {t.allow}
      </Button>
      <Button icon={X} onClick={() => answer({ choice: "deny" })}>
        {t.deny}
      </Button>
    </>
  );
}

export function Outcome({ card }: { card: Card }) {
  if (card.always) return <Badge tone="warning">{t.allowedAlways}</Badge>;
  return card.answer === "allow" ? <Badge tone="good">{t.allowed}</Badge> : <Badge tone="danger">{t.denied}</Badge>;
}
