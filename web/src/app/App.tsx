import "./shell.css";
import { PauseBanner } from "../features/control/Pause";
import { ConversationList } from "../features/list/ConversationList";
import { entries } from "../features/list/sections";
import { Search } from "../features/search/Search";
import { isFirstRun } from "../features/setup/store";
import { lazy, Toasts } from "../ui";
import { ConnectionBanner } from "./ConnectionBanner";
import { pathname } from "./router";
import { screenAt } from "./routes";
import { Shell } from "./Shell";
import { useTitle } from "./title";

const FirstRun = lazy(() => import("../features/setup/FirstRun"), "FirstRun");

export function App() {
  const path = pathname.value;
  useTitle(entries);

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
      <Shell screen={screenAt(path)} list={<ConversationList />} />
      <Search />
      <Toasts />
    </div>
  );
}
