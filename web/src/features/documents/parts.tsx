// What the owner's screen of a document has in common with the people's.
import "./documents.css";
import { FileQuestion, Pencil, Plus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { GetDocumentResponse } from "../../api/schema";
import { address } from "../../lib/address";
import { BackButton, Button, common, CopyButton, Empty, Pane } from "../../ui";
import { Markdown } from "../markdown/Markdown";
import { firstConflict } from "./conflict";
import { ConflictChoice } from "./ConflictChoice";
import { draftAt } from "./Editor";
import type { DocumentRef } from "./link";
import { byline, isWritable, save } from "./store";
import { t } from "./text";

export function DocumentPane({ roomId, kind, name, children }: DocumentRef & { children: ComponentChildren }) {
  const room = address`/rooms/${roomId}`;
  return (
    <Pane
      title={`${kind} / ${name}`}
      lead={<BackButton to={room} orTo={`${room}/documents`} />}
      actions={<CopyButton text={`[[${kind}/${name}]]`} label={t.copyLink} />}
    >
      {children}
    </Pane>
  );
}

export function Missing({ target }: { target: DocumentRef }) {
  return (
    <Empty icon={FileQuestion} title={t.missing} text={t.missingHint}>
      {isWritable(target.roomId) && (
        <Button icon={Plus} onClick={() => (draftAt(target).value = { text: "", base: "", saved: "" })}>
          {t.create}
        </Button>
      )}
    </Empty>
  );
}

interface ReadingProps {
  target: DocumentRef;
  newest: GetDocumentResponse;
  reload: () => Promise<void>;
  /** Before the Edit button. */
  actions?: ComponentChildren;
  /** Above the text. */
  notice?: ComponentChildren;
  unformatted?: boolean;
}

export function Reading({ target, newest: { document, content }, reload, actions, notice, unformatted }: ReadingProps) {
  const writable = isWritable(target.roomId);
  const conflict = firstConflict(content);
  const edit = () => (draftAt(target).value = { text: content, base: document.digest, saved: content });
  const settle = (text: string) => save(target, text, document.digest).then(reload);
  return (
    <>
      <div class="document-bar">
        <span class="muted small truncate">
          {t.version(document.version)} · {byline(document)}
        </span>
        {actions}
        {writable && (
          <Button icon={Pencil} onClick={edit}>
            {common.edit}
          </Button>
        )}
      </div>
      {notice}
      {conflict && <ConflictChoice conflict={conflict} onSettle={writable ? settle : undefined} />}
      <article class="document">
        {conflict || unformatted ? <pre class="document-source">{content}</pre> : <Markdown text={content} />}
      </article>
    </>
  );
}
