import { batch, signal } from "@preact/signals";
import { leaveIfAgreed } from "../lib/unsaved";
import { addStep, cameFrom, onStep, replaceStep, stepsBackTo } from "./history";

export const pathname = signal(location.pathname);
export const hash = signal(location.hash);

function readLocation(): void {
  batch(() => {
    pathname.value = location.pathname;
    hash.value = location.hash;
  });
}

export function navigate(to: string, { replace = false } = {}): void {
  if (to === location.pathname + location.search + location.hash) return;
  function go() {
    // An editor's step has the address of its list, and is not one to come back to.
    if (replace || cameFrom(location.pathname)) replaceStep(to);
    else addStep(to);
    readLocation();
  }
  if (to === location.pathname) go();
  else leaveIfAgreed(go);
}

/** Goes to a screen above this one. If the owner came from there it steps back, so that Back stays sensible. */
export function goUp(to: string): void {
  if (to === location.pathname) return;
  if (stepsBackTo(to) > 0) leaveIfAgreed(() => history.go(-stepsBackTo(to)));
  else navigate(to, { replace: true });
}

/** The values of a pattern's `:name` parts, if the path fits it. */
export function match(pattern: string, path: string): Record<string, string> | undefined {
  const found = new RegExp(`^${pattern.replace(/:(\w+)/g, "(?<$1>[^/]+)")}/?$`).exec(path);
  if (!found) return undefined;
  try {
    const parts = Object.entries(found.groups ?? {});
    return Object.fromEntries(parts.map(([name, part]) => [name, decodeURIComponent(part)]));
  } catch {
    return undefined; // A stray % is no address of ours.
  }
}

onStep(readLocation);

// Any plain link within the app is followed without a page load.
addEventListener("click", (event) => {
  const link = (event.target as Element).closest("a");
  const modified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (!link || modified || event.defaultPrevented || link.target || link.hasAttribute("download")) return;
  if (link.origin !== location.origin || link.pathname.startsWith("/api/")) return;
  event.preventDefault();
  navigate(link.pathname + link.search + link.hash);
});
