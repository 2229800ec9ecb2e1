import { KeyRound } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { Badge, Button, common, Field, Form } from "../../ui";
import { CardFrame, type CardProps } from "./CardFrame";
import { askerOf, t } from "./text";

export function SecretCard({ card, reread }: CardProps) {
  const open = card.status === "open";
  const outcome = card.path ? <Badge tone="good">{common.saved}</Badge> : <Badge>{t.declined}</Badge>;
  return (
    <CardFrame
      card={card}
      icon={KeyRound}
      title={t.secret(askerOf(card))}
      subtitle={open ? card.toolId : card.title}
      outcome={outcome}
    >
      <p class="verbatim">{card.reason}</p>
      {open && <SecretForm card={card} reread={reread} />}
    </CardFrame>
  );
}

/** The value lives only here, so it is gone from the page once the card has closed. */
function SecretForm({ card, reread }: Pick<CardProps, "card" | "reread">) {
  const [value, setValue] = useState("");
  const path = { requestId: card.id };
  const submit = () => api.post("/api/secret-requests/{requestId}/submit", { path, body: { value } }).then(reread);
  const decline = () => api.post("/api/secret-requests/{requestId}/cancel", { path }).then(reread);
  return (
    <Form onSubmit={submit} actions={<Button onClick={decline}>{t.decline}</Button>}>
      <Field label={card.title} hint={t.secretHint}>
        {(control) => (
          // A password field would drop a private key's line breaks, and have the browser offer to keep it.
          <textarea
            {...control}
            class="input card-secret"
            rows={1}
            style={{ "--rows": 1 }}
            required
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            enterkeyhint="done"
            value={value}
            onBeforeInput={submitOnEnter}
            onInput={(event) => setValue(event.currentTarget.value)}
          />
        )}
      </Field>
    </Form>
  );
}

/** Enter saves, as in a password field. A phone's keyboard may send no key for it, so this goes by the edit. */
function submitOnEnter(event: InputEvent & { currentTarget: HTMLTextAreaElement }) {
  if (event.inputType !== "insertLineBreak" && event.inputType !== "insertParagraph") return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
