import { signal } from "@preact/signals";
import { TextSearch } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { IconButton, lazy } from "../../ui";
import { t } from "./text";

const SearchDialog = lazy(() => import("./SearchDialog"), "SearchDialog");

const searching = signal(false);

export function SearchButton() {
  return <IconButton icon={TextSearch} label={t.search} onClick={() => (searching.value = true)} />;
}

/** The search over all conversations, which Ctrl+K or ⌘K opens from any screen. */
export function Search() {
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      searching.value = true;
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  if (!searching.value) return null;
  // Out of the flow, so that the page does not move while the dialog's code loads.
  return (
    <div style={{ position: "fixed" }}>
      <SearchDialog onClose={() => (searching.value = false)} />
    </div>
  );
}
