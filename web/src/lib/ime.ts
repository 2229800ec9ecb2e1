/** Keeps the keys that steer an IME, such as the Enter that confirms a conversion, from every field and form. */
export function ignoreComposingKeys(): void {
  addEventListener(
    "keydown",
    (event) => {
      // Safari ends the composition before its last key, which then has only this key code to show for it.
      if (!event.isComposing && event.keyCode !== 229) return;
      event.stopImmediatePropagation();
      if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
    },
    { capture: true },
  );
}
