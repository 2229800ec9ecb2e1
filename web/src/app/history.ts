// The browser's history. A page cannot refuse Back, only undo it, and not even that once Back has left the page.
// So a screen that has a use for Back gets a spare entry below its own. The spare is never shown: from it the page
// goes forward again if something has caught Back, and else passes on.
import { hasUnsaved, leaveIfAgreed } from "../lib/unsaved";

interface Entry {
  /** The paths that the entries before this one have, oldest first. */
  trail: string[];
  /** How many entries of this app are before it. */
  depth: number;
  isSpare?: boolean;
}

/** Stands for a spare entry in a trail. */
const SPARE = "";
const LONGEST_TRAIL = 40;

const entryHere = (): Entry => ({ trail: [], depth: 0, ...(history.state as Entry | null) });
const urlHere = () => location.pathname + location.search + location.hash;

/** The entry whose screen is shown, which the browser's is not while it passes over a spare. */
let shown = entryHere();
let shownUrl = urlHere();
/** Runs once the browser is back at the entry that is shown. */
let onReturn: (() => void) | undefined;

const catchers: (() => void)[] = [];
const listeners = new Set<() => void>();

const spares = () => (shown.trail.at(-1) === SPARE ? 1 : 0);

/** Hears of each move through the history, until the function that it returns is called. */
export function onStep(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const cameFrom = (path: string) => shown.trail.at(-1 - spares()) === path;

/** How many steps back the nearest entry with this path is, or 0 where there is none. */
export function stepsBackTo(path: string): number {
  const steps = shown.trail.toReversed().indexOf(path) + 1;
  return steps < history.length ? steps : 0;
}

export const stepBack = () => history.go(-1 - spares());

export function addStep(to: string, from = location.pathname): void {
  shown = { trail: [...shown.trail.slice(-LONGEST_TRAIL), from], depth: shown.depth + 1 };
  history.pushState(shown, "", to);
  shownUrl = urlHere();
}

export function replaceStep(to: string): void {
  history.replaceState(shown, "", to);
  shownUrl = urlHere();
}

/** Lets this screen undo a Back. */
export function addSpare(): void {
  if (spares()) return;
  history.replaceState({ ...shown, isSpare: true }, "");
  addStep(shownUrl, SPARE);
}

/** Has Back call `onBack` in place of leaving the screen, until the function that it returns is called. */
export function catchBack(onBack: () => void): () => void {
  addSpare();
  catchers.push(onBack);
  return () => catchers.splice(catchers.indexOf(onBack), 1);
}

function passSpare(spare: Entry): void {
  if (spare.depth > shown.depth) return history.forward();
  onReturn = catchers.at(-1) ?? (hasUnsaved() ? () => leaveIfAgreed(leaveScreen) : undefined);
  if (onReturn) return history.go(shown.depth - spare.depth);
  if (spare.depth === 0) {
    // There may be nothing before it, and then the page stays here.
    shown = { ...spare, isSpare: false };
    replaceStep(shownUrl);
  }
  history.back();
}

/** It goes by way of the spare, which knows what to do at the very first entry. */
const leaveScreen = () => history.back();

addEventListener("popstate", () => {
  const entry = entryHere();
  if (entry.isSpare) return passSpare(entry);
  const returned = onReturn;
  onReturn = undefined;
  if (returned) return returned();
  shown = entry;
  shownUrl = urlHere();
  for (const listener of listeners) listener();
});

// Coming forward from another site, the browser loads the page at its spare.
if (shown.isSpare) {
  shown = { ...shown, isSpare: false };
  replaceStep(shownUrl);
}
