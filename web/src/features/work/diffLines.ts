/** One line of a file, as a diff shows it. */
export interface DiffLine {
  kind: "added" | "removed" | "same";
  /** Without its mark. */
  text: string;
  /** Its number in the old file if it was removed, and otherwise in the new one. */
  number: number;
  /** Empty where the diff names no file. */
  path: string;
}

/** What stands between the lines: a file's name, a jump to the next hunk, or a remark such as "Binary files differ". */
export interface DiffBreak {
  kind: "file" | "hunk" | "binary" | "remark";
  text: string;
}

export type DiffRow = DiffLine | DiffBreak;

export const isLine = (row: DiffRow): row is DiffLine => "number" in row;

const hunkHeader = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/;
const kinds: Partial<Record<string, DiffLine["kind"]>> = { "+": "added", "-": "removed", " ": "same", "": "same" };

/** Reads a unified diff of any number of files, or bare hunks. */
export function readDiff(diff: string): DiffRow[] {
  const rows: DiffRow[] = [];
  let [oldPath, path] = ["", ""];
  let [oldNumber, newNumber] = [0, 0];
  // Only the hunk's counts tell a removed "-- comment" from a file's header.
  let [oldLeft, newLeft] = [0, 0];

  for (const line of diff.replace(/\r?\n$/, "").split(/\r?\n/)) {
    const kind = oldLeft > 0 || newLeft > 0 ? kinds[line.charAt(0)] : undefined;
    const hunk = hunkHeader.exec(line);
    if (kind) {
      rows.push({ kind, text: line.slice(1), number: kind === "removed" ? oldNumber : newNumber, path });
      if (kind !== "added") [oldNumber, oldLeft] = [oldNumber + 1, oldLeft - 1];
      if (kind !== "removed") [newNumber, newLeft] = [newNumber + 1, newLeft - 1];
    } else if (hunk) {
      [oldNumber, oldLeft] = [Number(hunk[1]), Number(hunk[2] ?? 1)];
      [newNumber, newLeft] = [Number(hunk[3]), Number(hunk[4] ?? 1)];
      if (Math.max(oldNumber, newNumber) > 1) rows.push({ kind: "hunk", text: hunk[5] ?? "" });
    } else if (line.startsWith("--- ")) {
      oldPath = line.slice(4).trimEnd();
    } else if (line.startsWith("+++ ")) {
      path = pathOf(oldPath, line.slice(4).trimEnd());
      rows.push({ kind: "file", text: path });
    } else if (/^Binary files .* differ$/.test(line)) {
      rows.push({ kind: "binary", text: "" });
    } else if (line && !/^(diff |index |\\ |(new|deleted) file mode )/.test(line)) {
      rows.push({ kind: "remark", text: line });
    }
  }
  return rows;
}

/** The file that a header names, without git's a/ and b/. */
function pathOf(from: string, to: string): string {
  const path = to === "/dev/null" ? from : to;
  const isGits = /^(a\/|\/dev\/null$)/.test(from) && /^(b\/|\/dev\/null$)/.test(to);
  return isGits ? path.slice(2) : path;
}
