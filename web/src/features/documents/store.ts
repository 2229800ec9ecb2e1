import { api } from "../../api/client";
import type { Document } from "../../api/schema";
import { nameFor, viewer } from "../../app/viewer";
import { briefTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import type { DocumentRef } from "./link";

export const DOCUMENT = "/api/rooms/{roomId}/documents/{kind}/{name}";

/** The kinds of event after which a document is read again. */
export const changes = ["documents"];

/** The matches of a query, or with none all of a room's documents, the deleted ones too. */
export const useDocuments = (roomId: string, query = "") =>
  useResource("/api/rooms/{roomId}/documents", { path: { roomId }, query: { deleted: true, query }, changes });

export const isWritable = (roomId: string) => viewer.mayEdit(roomId);

export const isDeleted = ({ change }: Document) => change === "deleted";

export const isAt = (target: DocumentRef) => (document: Document) => keyOf(document) === keyOf(target);

const keyOf = ({ kind, name }: Omit<DocumentRef, "roomId">) => `${kind}/${name}`.normalize().toLowerCase();

export const authorOf = ({ authorId, authorName }: Document) => nameFor(authorId, authorName);

export const byline = (document: Document) => `${authorOf(document)} · ${briefTime(document.at)}`;

/** Saves a text that was made from the one with the digest `base`, or from the version `baseVersion`. */
export const save = (target: DocumentRef, content: string, base: string, baseVersion?: number) =>
  api.post(`${DOCUMENT}/versions`, { path: target, body: { content, base, baseVersion } });
