import { stored } from "../../lib/stored";

/** This device's choice. Otherwise Enter makes a new line. */
export const enterSends = stored("enterSends", false);

const WITH_MODIFIER = /Mac|iP/.test(navigator.platform) ? "⌘↩" : "Ctrl+Enter";

export const sendKeyName = () => (enterSends.value ? "Enter" : WITH_MODIFIER);

export const isSendKey = ({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent) =>
  key === "Enter" && (ctrlKey || metaKey || (enterSends.value && !shiftKey && !altKey));
