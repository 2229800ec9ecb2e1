import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

interface Options {
  /** The id of the option that Enter would choose. There is none while the list is closed. */
  activeId?: string;
  move: (by: number) => void;
  choose: () => void;
  close: () => void;
}

/** Has the keys of the composer's box work a list of options above it. */
export function useOptionKeys(box: RefObject<HTMLTextAreaElement | null>, { activeId, move, choose, close }: Options) {
  // Before the paint, so that a key which follows at once meets the list that is shown.
  useLayoutEffect(() => {
    const field = box.current;
    if (!field || !activeId) return;
    const onKey = (event: KeyboardEvent) => {
      const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.ctrlKey || event.metaKey || event.shiftKey) return close();
      if (by) move(by);
      else if (event.key === "Enter" || event.key === "Tab") choose();
      else if (event.key === "Escape") close();
      else return;
      event.preventDefault();
    };
    field.addEventListener("keydown", onKey);
    field.setAttribute("aria-activedescendant", activeId);
    document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
    return () => {
      field.removeEventListener("keydown", onKey);
      field.removeAttribute("aria-activedescendant");
    };
  });
}
