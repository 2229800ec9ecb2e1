import { FileText, Plus, SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Document } from "../../api/schema";
import { viewer } from "../../app/viewer";
import { address } from "../../lib/address";
import { Badge, Button, Empty, Group, Loaded, Row } from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { documentUrl } from "./link";
import { byline, isDeleted, isWritable, useDocuments } from "./store";
import { t } from "./text";

/** Only the owner can open a deleted document's history, and restore it. */
const isListed = (document: Document) => viewer.isOwner || !isDeleted(document);

/** A room's documents by kind, or those that match a search. */
export function Documents({ conversation: { id: roomId } }: ConversationProps) {
  const [query, setQuery] = useState("");
  const list = useDocuments(roomId, query.trim());
  const headingOf = (document: Document) => (isDeleted(document) ? t.deletedOnes : document.kind);

  function groups(documents: Document[]) {
    const ordered = documents.toSorted((a, b) => Number(isDeleted(a)) - Number(isDeleted(b)));
    return [...new Set(ordered.map(headingOf))].map((heading) => (
      <Group key={heading} title={heading}>
        {ordered
          .filter((document) => headingOf(document) === heading)
          .map((document) => (
            <DocumentRow roomId={roomId} document={document} />
          ))}
      </Group>
    ));
  }

  return (
    <>
      <input
        class="input"
        type="search"
        value={query}
        aria-label={t.search}
        placeholder={t.search}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <Loaded from={list}>
        {({ documents }) =>
          documents.some(isListed) ? (
            groups(documents.filter(isListed))
          ) : query.trim() ? (
            <Empty icon={SearchX} title={t.noMatch} />
          ) : (
            <Empty icon={FileText} title={t.empty} text={t.emptyHint} />
          )
        }
      </Loaded>
      {isWritable(roomId) && (
        <Button icon={Plus} href={address`/rooms/${roomId}/documents/new`}>
          {t.create}
        </Button>
      )}
    </>
  );
}

function DocumentRow({ roomId, document }: { roomId: string; document: Document }) {
  const url = documentUrl({ roomId, ...document });
  return (
    <Row title={document.name} detail={document.excerpt ?? byline(document)} href={url}>
      {document.untrusted && viewer.isOwner && <Badge>{t.untrusted}</Badge>}
      {document.conflict && <Badge tone="warning">{t.conflict}</Badge>}
    </Row>
  );
}
