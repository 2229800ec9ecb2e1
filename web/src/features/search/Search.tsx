import { signal } from "@preact/signals";
import { TextSearch } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { IconButton } from "../../ui";
import { SearchDialog } from "./SearchDialog";
import { t } from "./text";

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
  return searching.value && <SearchDialog onClose={() => (searching.value = false)} />;
}
