import { useEffect, useState } from "preact/hooks";
import { addStep } from "./router";

/** Only one pane at a time has an editor open. */
let isOpen = false;

/** Closes the open editor, and says whether there was one. */
export function closeEditor(): boolean {
  if (!isOpen) return false;
  isOpen = false;
  history.back();
  return true;
}

/** What a screen edits in place of its list. Opening it is a step in the history, so that Back returns to the list. */
export function useEditor<T>() {
  const [edited, setEdited] = useState<T>();
  useEffect(() => {
    const leave = () => {
      isOpen = false;
      setEdited(undefined);
    };
    addEventListener("popstate", leave);
    return () => {
      isOpen = false;
      removeEventListener("popstate", leave);
    };
  }, []);

  function edit(value: T) {
    isOpen = true;
    addStep(location.pathname);
    setEdited(value);
  }
  return [edited, edit] as const;
}
