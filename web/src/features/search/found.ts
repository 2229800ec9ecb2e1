import { signal } from "@preact/signals";
import { matchesIn } from "./matches";

/** The hit that the owner has last opened. */
export const openedHit = signal<{ messageId: string; query: string }>();

const NAME = "found";

/** Marks a query's words in a row, until `stop` is called. `first` is where the first of them stands. */
export function markFound(row: Element, query: string): { first?: Range; stop: () => void } {
  // A browser without highlights still scrolls to the words.
  const highlights = "highlights" in CSS ? CSS.highlights : undefined;
  function mark(): Range[] {
    const ranges = rangesIn(row, query);
    const highlight = highlights && new Highlight();
    for (const range of ranges) highlight?.add(range);
    if (highlight) highlights.set(NAME, highlight);
    return ranges;
  }
  // A code block is drawn anew once its colours are there.
  const changes = new MutationObserver(mark);
  changes.observe(row, { childList: true, subtree: true });
  function stop() {
    changes.disconnect();
    highlights?.delete(NAME);
  }
  return { first: mark()[0], stop };
}

function rangesIn(row: Element, query: string): Range[] {
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    if (node.parentElement?.closest(".visually-hidden, time, [aria-hidden]")) continue;
    for (const [start, end] of matchesIn(node.textContent ?? "", query)) {
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, end);
      ranges.push(range);
    }
  }
  return ranges;
}
