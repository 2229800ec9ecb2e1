import { History as HistoryIcon, Trash2 } from "lucide-preact";
import { api } from "../../api/client";
import { useEditor } from "../../app/editor";
import { goUp } from "../../app/router";
import { address } from "../../lib/address";
import { useResource } from "../../live/resource";
import { Alert, Button, common, confirmDelete, IconButton, Loaded } from "../../ui";
import { draftAt, Editor } from "./Editor";
import type { DocumentRef } from "./link";
import { DocumentPane, Missing, Reading } from "./parts";
import { changes, DOCUMENT, isDeleted, isWritable } from "./store";
import { t } from "./text";
import { Versions } from "./Versions";

/** A document as the owner has it: with its history, and ways to delete it and to trust it. */
export function DocumentScreen(target: DocumentRef) {
  const versions = useResource(`${DOCUMENT}/versions`, { path: target, changes });
  const [showsHistory, showHistory] = useEditor<true>();
  const head = versions.data.value?.versions[0];

  function content() {
    if (draftAt(target).value && isWritable(target.roomId))
      return <Editor target={target} head={head} onSaved={versions.reload} />;
    if (versions.fault.value?.status === 404) return <Missing target={target} />;
    if (!head) return <Loaded from={versions}>{() => null}</Loaded>;
    if (!showsHistory && !isDeleted(head)) return <Newest target={target} onHistory={() => showHistory(true)} />;
    return (
      <>
        {isDeleted(head) && <Alert tone="warning">{t.deleted}</Alert>}
        <Versions target={target} head={head} />
      </>
    );
  }

  const { kind, name } = head ?? target;
  return <DocumentPane {...{ ...target, kind, name }}>{content()}</DocumentPane>;
}

function Newest({ target, onHistory }: { target: DocumentRef; onHistory: () => void }) {
  const found = useResource(`${DOCUMENT}/versions/{version}`, { path: { ...target, version: 0 }, changes });
  const { reload } = found;
  const writable = isWritable(target.roomId);

  async function remove() {
    if (!(await confirmDelete(t.deleteTitle(target.name), t.deleteText))) return;
    await api.delete(DOCUMENT, { path: target });
    goUp(address`/rooms/${target.roomId}/documents`);
  }

  const actions = (
    <>
      <IconButton icon={HistoryIcon} label={t.history} onClick={onHistory} />
      {writable && <IconButton icon={Trash2} label={common.delete} onClick={remove} />}
    </>
  );
  return (
    <Loaded from={found}>
      {(newest) => {
        const { version, untrusted } = newest.document;
        const path = { ...target, version };
        const trust = (
          <Button small onClick={() => api.post(`${DOCUMENT}/versions/{version}/trust`, { path }).then(reload)}>
            {t.trust}
          </Button>
        );
        const notice = untrusted && (
          <Alert tone="warning" action={writable && trust}>
            {t.untrustedHint}
          </Alert>
        );
        // Formatting could hide some of what the owner vouches for.
        return <Reading {...{ target, newest, reload, actions, notice }} unformatted={untrusted} />;
      }}
    </Loaded>
  );
}
