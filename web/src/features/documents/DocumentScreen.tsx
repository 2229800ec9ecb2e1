import "./documents.css";
import { FileQuestion, History as HistoryIcon, Pencil, Plus, Trash2 } from "lucide-preact";
import { api } from "../../api/client";
import { useEditor } from "../../app/editor";
import { goUp } from "../../app/router";
import { address } from "../../lib/address";
import { useResource } from "../../live/resource";
import {
  Alert,
  BackButton,
  Button,
  common,
  confirmDelete,
  CopyButton,
  Empty,
  IconButton,
  Loaded,
  Pane,
} from "../../ui";
import { Markdown } from "../markdown/Markdown";
import { firstConflict } from "./conflict";
import { ConflictChoice } from "./ConflictChoice";
import { draftAt, Editor } from "./Editor";
import { Versions } from "./Versions";
import type { DocumentRef } from "./link";
import { byline, changes, DOCUMENT, isDeleted, isWritable, save } from "./store";
import { t } from "./text";

const roomUrl = (roomId: string) => address`/rooms/${roomId}`;

export function DocumentScreen(target: DocumentRef) {
  const { roomId } = target;
  const versions = useResource(`${DOCUMENT}/versions`, { path: target, changes });
  const [showsHistory, showHistory] = useEditor<true>();
  const head = versions.data.value?.versions[0];
  const draft = draftAt(target);

  function content() {
    if (draft.value && isWritable(roomId)) return <Editor target={target} head={head} onSaved={versions.reload} />;
    if (versions.fault.value?.status === 404) {
      return (
        <Empty icon={FileQuestion} title={t.missing} text={t.missingHint}>
          {isWritable(roomId) && (
            <Button icon={Plus} onClick={() => (draft.value = { text: "", base: "", saved: "" })}>
              {t.create}
            </Button>
          )}
        </Empty>
      );
    }
    if (!head) return <Loaded from={versions}>{() => null}</Loaded>;
    if (!showsHistory && !isDeleted(head)) return <Reading target={target} onHistory={() => showHistory(true)} />;
    return (
      <>
        {isDeleted(head) && <Alert tone="warning">{t.deleted}</Alert>}
        <Versions target={target} head={head} />
      </>
    );
  }

  const { kind, name } = head ?? target;
  const back = <BackButton to={roomUrl(roomId)} orTo={`${roomUrl(roomId)}/documents`} />;
  return (
    <Pane
      title={`${kind} / ${name}`}
      lead={back}
      actions={<CopyButton text={`[[${kind}/${name}]]`} label={t.copyLink} />}
    >
      {content()}
    </Pane>
  );
}

function Reading({ target, onHistory }: { target: DocumentRef; onHistory: () => void }) {
  const newest = useResource(`${DOCUMENT}/versions/{version}`, { path: { ...target, version: 0 }, changes });
  const writable = isWritable(target.roomId);

  async function remove() {
    if (!(await confirmDelete(t.deleteTitle(target.name), t.deleteText))) return;
    await api.delete(DOCUMENT, { path: target });
    goUp(`${roomUrl(target.roomId)}/documents`);
  }

  return (
    <Loaded from={newest}>
      {({ document, content }) => {
        const conflict = firstConflict(content);
        const edit = () => (draftAt(target).value = { text: content, base: document.digest, saved: content });
        const settle = (text: string) => save(target, text, document.digest).then(newest.reload);
        const path = { ...target, version: document.version };
        const trust = () => api.post(`${DOCUMENT}/versions/{version}/trust`, { path }).then(newest.reload);
        return (
          <>
            <div class="document-bar">
              <span class="muted small truncate">
                {t.version(document.version)} · {byline(document)}
              </span>
              <IconButton icon={HistoryIcon} label={t.history} onClick={onHistory} />
              {writable && <IconButton icon={Trash2} label={common.delete} onClick={remove} />}
              {writable && (
                <Button icon={Pencil} onClick={edit}>
                  {common.edit}
                </Button>
              )}
            </div>
            {document.untrusted && (
              <Alert
                tone="warning"
                action={
                  writable && (
                    <Button small onClick={trust}>
                      {t.trust}
                    </Button>
                  )
                }
              >
                {t.untrustedHint}
              </Alert>
            )}
            {conflict && <ConflictChoice conflict={conflict} onSettle={writable ? settle : undefined} />}
            <article class="document">
              {/* Formatting could hide some of what the owner vouches for. */}
              {conflict || document.untrusted ? (
                <pre class="document-source">{content}</pre>
              ) : (
                <Markdown text={content} />
              )}
            </article>
          </>
        );
      }}
    </Loaded>
  );
}
