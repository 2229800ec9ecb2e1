import { signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";

const NEAR_END = 48;

/**
 * Keeps the view still while the content changes height: at the end for a reader who is there, and else on the
 * row that is being read. The browsers' own scroll anchoring is off, since not all have it.
 */
export class ScrollKeeper {
  readonly following = signal(true);
  /** Whether more lies beyond the end, which is then not to be followed. */
  hasMoreBelow = () => false;
  private scroller?: HTMLElement;
  private anchor?: { row: Element; offset: number };
  private lastTop = 0;

  attach(scroller: HTMLElement): () => void {
    this.scroller = scroller;
    // A resize is reported after layout and before paint, so the reader never sees the uncorrected frame.
    const resizes = new ResizeObserver(() => this.restore(scroller));
    for (const element of [scroller, ...scroller.children]) resizes.observe(element);
    const onScroll = () => this.scrolled(scroller);
    scroller.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      resizes.disconnect();
      scroller.removeEventListener("scroll", onScroll);
    };
  }

  toEnd(): void {
    this.following.value = true;
    if (this.scroller) this.restore(this.scroller);
  }

  /** Brings a row, or some words in one, into view, and stays there. */
  show(target: Element | Range): void {
    if (!this.scroller) return;
    this.following.value = false;
    this.scroller.scrollTop = offsetOf(target, this.scroller) - this.scroller.clientHeight / 3;
    this.lastTop = this.scroller.scrollTop;
    this.scrolled(this.scroller);
  }

  private scrolled(scroller: HTMLElement): void {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const fromEnd = scrollHeight - scrollTop - clientHeight;
    // Content that grows also puts the end out of view, so only a move upwards stops the following.
    if (scrollTop < this.lastTop && fromEnd > 1) this.following.value = false;
    else if (fromEnd < NEAR_END && !this.hasMoreBelow()) this.following.value = true;
    this.lastTop = scrollTop;
    if (this.following.peek()) return;
    this.restore(scroller);
    const row = firstRowInView(scroller);
    this.anchor = row && { row, offset: offsetOf(row, scroller) };
  }

  private restore(scroller: HTMLElement): void {
    if (this.following.peek()) {
      this.anchor = undefined;
      scroller.scrollTop = scroller.scrollHeight;
    } else if (this.anchor?.row.isConnected) {
      const moved = Math.round(offsetOf(this.anchor.row, scroller) - this.anchor.offset);
      if (moved === 0) return;
      this.anchor.offset += moved;
      scroller.scrollTop += moved;
    }
    this.lastTop = scroller.scrollTop;
  }
}

export function useScrollKeeper(scroller: RefObject<HTMLElement | null>): ScrollKeeper {
  const keeper = useMemo(() => new ScrollKeeper(), []);
  useLayoutEffect(() => (scroller.current ? keeper.attach(scroller.current) : undefined), []);
  return keeper;
}

const offsetOf = (row: Element | Range, scroller: Element) =>
  row.getBoundingClientRect().top - scroller.getBoundingClientRect().top + scroller.scrollTop;

/** It looks at blocks first, since measuring a row of a block that is out of view would lay that block out. */
function firstRowInView(scroller: Element): Element | undefined {
  const { top } = scroller.getBoundingClientRect();
  const reachesView = (element: Element) => element.getBoundingClientRect().bottom > top + 1;
  const block = [...(scroller.querySelector(".timeline-log")?.children ?? [])].find(reachesView);
  return [...(block?.querySelectorAll(".timeline-row") ?? [])].find(reachesView);
}
