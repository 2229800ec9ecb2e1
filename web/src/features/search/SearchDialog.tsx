import "./search.css";
import { Search, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { SearchHit } from "../../api/schema";
import { briefTime } from "../../lib/time";
import { Alert, Avatar, Button, common, IconButton, Modal, ProblemAlert } from "../../ui";
import { messageUrl, type Conversation } from "../conversation/conversation";
import { entries } from "../list/sections";
import { openedHit } from "./found";
import { matchesIn } from "./matches";
import { t } from "./text";
import { useSearch } from "./useSearch";

/** Kept for the next opening, so that the owner can go through the hits one by one. */
let lastTyped = "";

export function SearchDialog({ onClose }: { onClose: () => void }) {
  const [typed, setTyped] = useState(lastTyped);
  const box = useRef<HTMLInputElement>(null);
  const { outcome, showMore } = useSearch(typed.trim());
  const { query = "", found, fault } = outcome ?? {};
  useLayoutEffect(() => box.current?.select(), []);

  function onKeyDown(event: KeyboardEvent) {
    const stops = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("input, .hit")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
    else if (event.key === "Enter" && event.target === box.current && query === typed.trim()) stops[1]?.click();
    else return;
    event.preventDefault();
  }

  return (
    <Modal class="dialog search" aria-label={t.search} onClose={onClose} onKeyDown={onKeyDown}>
      <div class="search-box">
        <Search size={18} aria-hidden />
        <input
          ref={box}
          value={typed}
          maxLength={500}
          enterKeyHint="search"
          aria-label={t.search}
          placeholder={t.search}
          onInput={(event) => setTyped((lastTyped = event.currentTarget.value))}
        />
        <IconButton icon={X} label={common.close} onClick={onClose} />
      </div>
      <div class="search-results">
        <ProblemAlert of={fault} />
        {found?.indexing && <Alert tone="warning">{t.indexing}</Alert>}
        <p class="muted" role="status">
          {!outcome && t.hint}
          {found?.items.length === 0 && t.nothing(query)}
        </p>
        <ul>
          {found?.items.map((hit) => (
            <Hit key={hit.id + hit.messageId} hit={hit} query={query} onOpen={onClose} />
          ))}
        </ul>
        {found?.next && <Button onClick={showMore}>{t.more}</Button>}
      </div>
    </Modal>
  );
}

function Hit({ hit, query, onOpen }: { hit: SearchHit; query: string; onOpen: () => void }) {
  const conversation = { kind: hit.kind, id: hit.id } as Conversation;
  const entry = entries.value.find(({ conversation: { kind, id } }) => kind === hit.kind && id === hit.id);
  const face = entry?.face ?? { name: hit.id };
  const speaker = hit.from === "user" ? common.you : hit.from !== hit.id && hit.fromName;
  function open() {
    openedHit.value = { messageId: hit.messageId, query };
    onOpen();
  }
  return (
    <li>
      <a class="hit" href={messageUrl(conversation, hit.messageId)} onClick={open}>
        <Avatar face={face} size={34} />
        <span class="hit-place truncate">
          {face.name} {speaker && <span class="position">{speaker}</span>}
        </span>
        <time dateTime={hit.at}>{briefTime(hit.at)}</time>
        <span class="hit-excerpt">{marked(hit.excerpt, query)}</span>
      </a>
    </li>
  );
}

function marked(excerpt: string, query: string) {
  const cuts = [0, ...matchesIn(excerpt, query).flat()];
  const parts = cuts.map((from, index) => excerpt.slice(from, cuts[index + 1]));
  return parts.map((part, index) => (index % 2 ? <mark>{part}</mark> : part));
}
