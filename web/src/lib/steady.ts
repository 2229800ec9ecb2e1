import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Longer than the gap in a double tap, and shorter than anyone needs to read what they are answering. */
const SETTLE_MS = 600;
/** A shift of a few pixels puts no other button under a finger. */
const SLACK = 8;

/**
 * For an element whose buttons must be pressed on purpose. It has the attribute `data-unsteady` for a moment after it
 * appears, moves or comes out from under a dialog, and base.css then keeps taps from its buttons: they were meant for
 * what was there before.
 */
export function useSteady<T extends HTMLElement>(active = true): RefObject<T | null> {
  const ref = useRef<T>(null);
  useLayoutEffect(() => (active && ref.current ? guard(ref.current) : undefined), [active]);
  return ref;
}

function guard(element: HTMLElement): () => void {
  let place: DOMRect | undefined;
  let pressed = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function look() {
    if (pressed) return;
    if (document.querySelector("dialog[open]") && !element.closest("dialog")) return void (place = undefined);
    const now = element.getBoundingClientRect();
    const was = place;
    if (was && (["top", "bottom", "left"] as const).every((edge) => Math.abs(now[edge] - was[edge]) < SLACK)) return;
    place = now;
    element.toggleAttribute("data-unsteady", true);
    clearTimeout(timer);
    timer = setTimeout(() => element.toggleAttribute("data-unsteady", false), SETTLE_MS);
  }

  // A press that began on a steady element was meant for it, so it may end there.
  function release() {
    if (!pressed) return;
    pressed = false;
    requestAnimationFrame(look);
  }

  const listening = new AbortController();
  const options = { capture: true, passive: true, signal: listening.signal };
  element.addEventListener("pointerdown", () => (pressed = true), options);
  addEventListener("pointerup", release, options);
  addEventListener("pointercancel", release, options);
  // No event says that an element has moved, so these are the things that can move it.
  for (const type of ["scroll", "resize"]) addEventListener(type, look, options);
  document.addEventListener("load", look, options);
  const changes = new MutationObserver(look);
  changes.observe(document.body, { subtree: true, childList: true, characterData: true });
  look();

  return () => {
    listening.abort();
    changes.disconnect();
    clearTimeout(timer);
    element.toggleAttribute("data-unsteady", false);
  };
}
