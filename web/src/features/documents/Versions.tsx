import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Document } from "../../api/schema";
import { closeEditor } from "../../app/editor";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Badge, Button, Group, Loaded, Row, toast } from "../../ui";
import { CodeBlock } from "../markdown/CodeBlock";
import type { DocumentRef } from "./link";
import { authorOf, changes, DOCUMENT, isDeleted, isWritable } from "./store";
import { t } from "./text";

const PAGE_SIZE = 50;

/** A document's versions. The one that is picked shows its diff. */
export function Versions({ target, head }: { target: DocumentRef; head: Document }) {
  const [before, setBefore] = useState(0);
  const [picked, pick] = useState(isDeleted(head) ? head.parent : head.version);
  const page = useResource(`${DOCUMENT}/versions`, { path: target, query: { before }, changes });
  const oldest = page.data.value?.versions.at(-1)?.version ?? 1;
  const newer = before + PAGE_SIZE > head.version ? 0 : before + PAGE_SIZE;

  const rowOf = (one: Document) => (
    <Fragment key={one.version}>
      <Row
        title={t.version(one.version)}
        detail={`${authorOf(one)} · ${dateAndTime(one.at)}`}
        onClick={() => pick(one.version === picked ? 0 : one.version)}
      >
        {one.conflict && <Badge tone="warning">{t.conflict}</Badge>}
        {t.changes[one.change] && <Badge>{t.changes[one.change]}</Badge>}
      </Row>
      {one.version === picked && <Diff target={target} version={one} restorable={one.digest !== head.digest} />}
    </Fragment>
  );

  return (
    <>
      <Loaded from={page}>{({ versions }) => <Group title={t.history}>{versions.map(rowOf)}</Group>}</Loaded>
      <div class="cluster">
        {before > 0 && <Button onClick={() => setBefore(newer)}>{t.newer}</Button>}
        {oldest > 1 && <Button onClick={() => setBefore(oldest)}>{t.older}</Button>}
      </div>
    </>
  );
}

function Diff({ target, version, restorable }: { target: DocumentRef; version: Document; restorable: boolean }) {
  const path = { ...target, version: version.version };
  const found = useResource(`${DOCUMENT}/versions/{version}`, { path, query: { diff: "true" } });

  async function restore() {
    await api.post(`${DOCUMENT}/versions/{version}/restore`, { path });
    toast(t.restored(version.version));
    closeEditor();
  }

  return (
    <div class="document-diff stack">
      <div class="document-bar">
        <span class="muted small">{t.since(version.parent)}</span>
        {restorable && !isDeleted(version) && isWritable(target.roomId) && (
          <Button small onClick={restore}>
            {t.restore}
          </Button>
        )}
      </div>
      <Loaded from={found}>
        {({ diff = "" }) => <CodeBlock wrap language="diff" code={diff.replace(/^---.*\n\+\+\+.*\n/, "")} />}
      </Loaded>
    </div>
  );
}
