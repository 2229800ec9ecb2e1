import type { Entry } from "./entry";
import { EntryRow } from "./EntryRow";
import { t } from "./text";

/** The rows of one section. The archived ones are folded away below the rest, unless `unfolded`. */
export function Entries({ entries, unfolded }: { entries: Entry[]; unfolded?: boolean }) {
  const folded = entries.filter((entry) => entry.folded && !unfolded);
  return (
    <>
      <Rows entries={entries.filter((entry) => !folded.includes(entry))} />
      {folded.length > 0 && (
        <details class="list-folded">
          <summary>{t.archived(folded.length)}</summary>
          <Rows entries={folded} />
        </details>
      )}
    </>
  );
}

function Rows({ entries }: { entries: Entry[] }) {
  return (
    <ul>
      {entries.map((entry) => (
        <EntryRow key={entry.conversation.id} entry={entry} />
      ))}
    </ul>
  );
}

/** The arrow keys walk from the filter down the rows. */
export function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, .entry")];
  stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
}
