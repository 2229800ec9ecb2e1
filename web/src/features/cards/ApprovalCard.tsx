import { Check, CheckCheck, ShieldQuestion, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Card, RuleOffer } from "../../api/schema";
import { Badge, Button, Form, lazy, TextField } from "../../ui";
import { CodeBlock } from "../markdown/CodeBlock";
import { CardFrame, type CardProps } from "./CardFrame";
import { FoldedCard } from "./FoldedCard";
import { reasonOf, requestOf } from "./request";
import { revealHidden } from "./reveal";
import { askerOf, t } from "./text";

const StepResult = lazy(() => import("../work/StepDetail"), "StepResult");

const languages: Partial<Record<string, string>> = { command: "shell", diff: "diff", json: "json" };

export function ApprovalCard({ card, answer }: CardProps) {
  const [explaining, setExplaining] = useState(false);
  const frame = {
    card,
    title: t.asks(askerOf(card)),
    subtitle: requestOf(card.title),
    outcome: <Outcome card={card} />,
  };
  const asked = (
    <>
      {card.reason && <p class="verbatim">{reasonOf(card.reason)}</p>}
      {card.detail && <CodeBlock wrap code={revealHidden(card.detail)} language={languages[card.format ?? ""]} />}
    </>
  );
  if (card.status === "answered") {
    const taken = card.offers?.find(({ id }) => id === card.offer);
    const output = card.result && card.callId && <StepResult botId={card.botId} stepId={card.callId} />;
    return (
      <FoldedCard {...frame} more={output}>
        {asked}
        {taken && <p class="muted small">{t.chose(wordsFor(taken))}</p>}
      </FoldedCard>
    );
  }
  const buttons = (
    <>
      <AllowOrDeny answer={answer} />
      <div class="card-options card-offers">
        {card.offers?.map((offer) => (
          <Button key={offer.id} icon={CheckCheck} onClick={() => answer({ choice: "allow", offer: offer.id })}>
            {wordsFor(offer)}
          </Button>
        ))}
        <Button variant="quiet" onClick={() => setExplaining(true)}>
          {t.sayWhy}
        </Button>
      </div>
    </>
  );
  return (
    <CardFrame {...frame} icon={ShieldQuestion} buttons={!explaining && buttons}>
      {asked}
      {explaining && card.status === "open" && <Denial answer={answer} cancel={() => setExplaining(false)} />}
    </CardFrame>
  );
}

function wordsFor({ id, rules: [rule] }: RuleOffer) {
  if (id === "edits") return t.offerEdits;
  if (id === "commits") return t.offerCommits;
  return rule?.tool ? t.offerTool(revealHidden(rule.tool)) : t.offerPrefix(revealHidden(rule?.prefix ?? ""));
}

function Denial({ answer, cancel }: Pick<CardProps, "answer"> & { cancel: () => void }) {
  const [reason, setReason] = useState("");
  return (
    <Form onSubmit={() => answer({ choice: "deny", reason })} submitLabel={t.deny} onCancel={cancel}>
      <TextField label={t.reason} hint={t.reasonHint} value={reason} onChange={setReason} />
    </Form>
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
