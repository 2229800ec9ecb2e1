/** A form that has been typed in. */
interface Typed {
  isUnsaved: () => boolean;
  /** Asks whether the text may go. */
  ask: () => Promise<boolean>;
}

export const typedForms = new Map<Element, Typed>();

const unsavedIn = (scope: Element) =>
  [...typedForms].filter(([form, typed]) => scope.contains(form) && typed.isUnsaved());

export const hasUnsaved = (scope: Element = document.body) => unsavedIn(scope).length > 0;

/** Leaves at once where that loses nothing that was typed in `scope`, and else only if the owner agrees. */
export function leaveIfAgreed(leave: () => unknown, scope: Element = document.body): void {
  const unsaved = unsavedIn(scope);
  const [, first] = unsaved[0] ?? [];
  if (!first) return void leave();
  void first.ask().then((agreed) => {
    if (!agreed) return;
    for (const [form] of unsaved) typedForms.delete(form);
    leave();
  });
}

addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
