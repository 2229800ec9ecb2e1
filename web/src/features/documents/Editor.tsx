import type { Signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Document } from "../../api/schema";
import { stored } from "../../lib/stored";
import { Alert, ChoiceField, common, confirmDiscard, Form, optionsOf, toast } from "../../ui";
import { Markdown } from "../markdown/Markdown";
import { documentUrl, type DocumentRef } from "./link";
import { authorOf, save } from "./store";
import { t } from "./text";

/** An edit under way: its text, and the text that it began from with that one's digest. */
interface Draft {
  text: string;
  saved: string;
  base: string;
  /** Stands in for `base`, where the text goes on from a version that was merged as it was saved. */
  baseVersion?: number;
}

const drafts = new Map<string, Signal<Draft | undefined>>();

/** A document's draft, which survives leaving the screen and a reload. */
export function draftAt(target: DocumentRef): Signal<Draft | undefined> {
  const key = `document:${documentUrl(target).toLowerCase()}`;
  const draft = drafts.get(key) ?? stored<Draft | undefined>(key, undefined);
  drafts.set(key, draft);
  return draft;
}

/** The draft that is left after `saved` has become `document`, if the owner has typed on meanwhile. */
export function typedSince(saved: string, text: string, document: Document): Draft | undefined {
  if (text === saved) return undefined;
  return document.change === "merged"
    ? { text, saved, base: "", baseVersion: document.parent }
    : { text, saved, base: document.digest };
}

export function Editor({
  target,
  head,
  onSaved,
}: {
  target: DocumentRef;
  head?: Document;
  onSaved: () => Promise<void>;
}) {
  const kept = draftAt(target);
  const draft = kept.value;
  if (!draft) return null;

  const submit = async () => {
    const { document } = await save(target, draft.text, draft.base, draft.baseVersion);
    await onSaved();
    kept.value = typedSince(draft.text, kept.value?.text ?? draft.text, document);
    toast(document.change === "merged" ? t.merged : common.saved);
  };
  const cancel = async () => {
    if (draft.text === draft.saved || (await confirmDiscard())) kept.value = undefined;
  };

  return (
    <Form onSubmit={submit} onCancel={cancel}>
      {head && head.digest !== draft.base && <Alert tone="warning">{t.changedMeanwhile(authorOf(head))}</Alert>}
      <TextBox value={draft.text} onChange={(text) => (kept.value = { ...draft, text })} />
    </Form>
  );
}

export function TextBox({ value, onChange }: { value: string; onChange: (text: string) => void }) {
  const [view, setView] = useState("write");
  const views = optionsOf({ write: t.write, preview: t.preview });
  return (
    <div class="document-editor stack">
      <ChoiceField label={t.view} options={views} value={view} onChange={setView} />
      {view === "preview" && (
        <article class="document">
          <Markdown text={value} />
        </article>
      )}
      {/* It stays, and with it the caret and the undo history. */}
      <textarea
        class="input"
        hidden={view === "preview"}
        aria-label={t.text}
        placeholder={t.text}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </div>
  );
}
