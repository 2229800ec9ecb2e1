import { useEffect, useState } from "preact/hooks";
import { leaveIfAgreed } from "../lib/unsaved";
import { addStep, onStep, stepBack } from "./history";

/** Only one pane at a time has an editor open. */
let isOpen = false;

/** Closes the open editor, and says whether there was one. */
export function closeEditor(): boolean {
  if (!isOpen) return false;
  leaveIfAgreed(() => {
    isOpen = false;
    stepBack();
  });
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
    const stop = onStep(leave);
    return () => {
      isOpen = false;
      stop();
    };
  }, []);

  function edit(value: T) {
    isOpen = true;
    addStep(location.pathname);
    setEdited(value);
  }
  return [edited, edit] as const;
}
