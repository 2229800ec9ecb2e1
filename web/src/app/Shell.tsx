import "./shell.css";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { NotFound } from "./NotFound";
import { match, pathname } from "./router";
import { t } from "./text";

/** What the three panes show. A phone shows only the one in front. */
export interface Screen {
  /** The list of conversations, unless given. */
  side?: ComponentChildren;
  main: ComponentChildren;
  details?: ComponentChildren;
  front: "side" | "main" | "details";
}

export type Route = [pattern: string, screen: (params: Record<string, string>) => Screen];

export function findScreen(routes: Route[], path: string): Screen {
  for (const [pattern, screen] of routes) {
    const params = match(pattern, path);
    if (params) return screen(params);
  }
  return { main: <NotFound />, front: "main" };
}

/** The three panes. `list` fills the first, unless the screen has something else for it. */
export function Shell({ screen, list }: { screen: Screen; list: ComponentChildren }) {
  const { side, main, details, front } = screen;
  const path = pathname.value;
  const shell = useRef<HTMLDivElement>(null);

  // When a move takes away the element that had the focus, the keyboard carries on in the pane in front.
  const opening = useRef(path);
  useEffect(() => {
    if (opening.current === path) return;
    opening.current = "";
    const focused = document.activeElement;
    if (focused && focused !== document.body && getComputedStyle(focused).visibility === "visible") return;
    shell.current?.querySelector<HTMLElement>(`.shell-${front}`)?.focus();
  }, [path]);

  return (
    <div class="shell" data-front={front} ref={shell}>
      <nav class="shell-side" aria-label={side ? t.settings : t.conversations} tabIndex={-1}>
        {side ?? list}
      </nav>
      <main class="shell-main" tabIndex={-1}>
        {main}
      </main>
      {details && (
        <aside class="shell-details" aria-label={t.details} tabIndex={-1}>
          {details}
        </aside>
      )}
    </div>
  );
}
