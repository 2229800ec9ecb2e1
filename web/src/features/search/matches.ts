/** A text without case, width or Latin accents, which a search ignores too. */
const fold = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

/** Where the words of a query stand in a text, as pairs of a start and an end, in order. */
export function matchesIn(text: string, query: string): [number, number][] {
  const words = fold(query).match(/[^\s,、]+/g);
  if (!words) return [];
  // Folding changes lengths, so each place in the folded text is noted with the character that it came from.
  let [folded, at] = ["", 0];
  const origins: [number, number][] = [];
  for (const character of text) {
    const origin: [number, number] = [at, (at += character.length)];
    const plain = fold(character);
    folded += plain;
    for (let n = 0; n < plain.length; n++) origins.push(origin);
  }
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "g");
  return [...folded.matchAll(pattern)].map(({ index, 0: word }) => [
    origins[index]?.[0] ?? 0,
    origins[index + word.length - 1]?.[1] ?? 0,
  ]);
}
