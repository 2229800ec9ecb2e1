import "./shell.css";
import { useEffect, useRef } from "preact/hooks";
import { PauseBanner } from "../features/control/Pause";
import { ConversationList } from "../features/list/ConversationList";
import { Search } from "../features/search/Search";
import { isFirstRun } from "../features/setup/store";
import { lazy, Toasts } from "../ui";
import { ConnectionBanner } from "./ConnectionBanner";
import { pathname } from "./router";
import { screenAt } from "./routes";
import { t } from "./text";
import { useTitle } from "./title";

const FirstRun = lazy(() => import("../features/setup/FirstRun"), "FirstRun");

export function App() {
  const path = pathname.value;
  const { side, main, details, front } = screenAt(path);
  const shell = useRef<HTMLDivElement>(null);
  useTitle();

  // When a move takes away the element that had the focus, the keyboard carries on in the pane in front.
  const opening = useRef(path);
  useEffect(() => {
    if (opening.current === path) return;
    opening.current = "";
    const focused = document.activeElement;
    if (focused && focused !== document.body && getComputedStyle(focused).visibility === "visible") return;
    shell.current?.querySelector<HTMLElement>(`.shell-${front}`)?.focus();
  }, [path]);

  if (path === "/" && isFirstRun.value) {
    return (
      <div class="app">
        <ConnectionBanner />
        <FirstRun />
        <Toasts />
      </div>
    );
  }
  return (
    <div class="app">
      <ConnectionBanner />
      <PauseBanner />
      <div class="shell" data-front={front} ref={shell}>
        <nav class="shell-side" aria-label={side ? t.settings : t.conversations} tabIndex={-1}>
          {side ?? <ConversationList />}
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
      <Search />
      <Toasts />
    </div>
  );
}
