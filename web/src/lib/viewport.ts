import { signal, type ReadonlySignal } from "@preact/signals";

export function media(query: string): ReadonlySignal<boolean> {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener("change", () => (matches.value = list.matches));
  return matches;
}

/** There is room for the list, a conversation and its details. app/shell.css has the same width. */
export const wide = media("(min-width: 1180px)");

/** Focusing a field here brings up no keyboard over the page. */
export const hasMouse = media("(hover: hover) and (pointer: fine)");

export const pageVisible = signal(!document.hidden);
document.addEventListener("visibilitychange", () => (pageVisible.value = !document.hidden));

/** Fits the app to what the keyboard leaves. Safari lays the keyboard over the page instead of resizing it. */
export function trackViewport(): void {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const fit = () => {
    const covered = viewport.scale < 1.01 && viewport.height < document.documentElement.clientHeight - 1;
    const { style } = document.documentElement;
    style.setProperty("--app-height", covered ? `${viewport.height}px` : null);
    style.setProperty("--app-top", covered ? `${viewport.offsetTop}px` : null);
    style.setProperty("--safe-bottom", covered ? "0px" : null);
  };
  viewport.addEventListener("resize", fit);
  viewport.addEventListener("scroll", fit);
}
