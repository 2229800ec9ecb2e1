/** Spells out the characters that would make a command look other than it runs, such as a right-to-left override. */
export const revealHidden = (text: string) =>
  text.replace(
    /(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff]/gu,
    (hidden) => `‹U+${hidden.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
  );
