import { draftAt, Editor } from "../../features/documents/Editor";
import type { DocumentRef } from "../../features/documents/link";
import { DocumentPane, Missing, Reading } from "../../features/documents/parts";
import { changes, DOCUMENT, isWritable } from "../../features/documents/store";
import { useResource } from "../../live/resource";
import { Loaded } from "../../ui";

/** A document's newest version. Its history is the owner's, since it may be from before the person joined. */
export function Document(target: DocumentRef) {
  const found = useResource(`${DOCUMENT}/versions/0`, { path: target, changes });
  const isMissing = found.fault.value?.status === 404;
  const head = isMissing ? undefined : found.data.value?.document;
  const { kind, name } = head ?? target;
  return (
    <DocumentPane {...{ ...target, kind, name }}>
      {draftAt(target).value && isWritable(target.roomId) ? (
        <Editor target={target} head={head} onSaved={found.reload} />
      ) : isMissing ? (
        <Missing target={target} />
      ) : (
        <Loaded from={found}>{(newest) => <Reading {...{ target, newest }} reload={found.reload} />}</Loaded>
      )}
    </DocumentPane>
  );
}
