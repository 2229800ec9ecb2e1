import "../app/shell.css";
import { match, pathname } from "../app/router";
import { findScreen, Shell } from "../app/Shell";
import { Toasts } from "../ui";
import { RoomList } from "./list/RoomList";
import { pages, routes } from "./routes";
import { isSignedIn } from "./session";
import { SignIn } from "./signin/SignIn";

export function App() {
  return (
    <div class="app">
      <Content path={pathname.value} />
      <Toasts />
    </div>
  );
}

function Content({ path }: { path: string }) {
  for (const [pattern, page] of pages) {
    const params = match(pattern, path);
    if (params) return <>{page(params)}</>;
  }
  if (!isSignedIn.value) return <SignIn />;
  return <Shell screen={findScreen(routes, path)} list={<RoomList />} />;
}
