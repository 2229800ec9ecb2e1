import "./diff.css";
import { Fragment, type ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { revealHidden } from "../cards/reveal";
import { isLine, readDiff, type DiffBreak, type DiffLine } from "./diffLines";
import { t } from "./diffText";

export type { DiffLine };

/** How many rows are drawn at a time. */
const PAGE = 300;

interface Props {
  /** A unified diff of one file or several, or bare hunks. Files are named only where there are several. */
  diff: string;
  /** Makes each line a button. */
  onLine?: (line: DiffLine) => void;
  /** What to show below a line, such as a box for a comment. A line with something below it is marked. */
  below?: (line: DiffLine) => ComponentChildren;
}

/** A diff for a narrow screen: one column of numbers, and long lines wrapped. */
export function Diff({ diff, onLine, below }: Props) {
  const rows = useMemo(() => {
    const all = readDiff(diff);
    return all.filter(({ kind }) => kind === "file").length > 1 ? all : all.filter(({ kind }) => kind !== "file");
  }, [diff]);
  const [shown, setShown] = useState(PAGE);
  const digits = rows.reduce((most, row) => Math.max(most, isLine(row) ? String(row.number).length : 0), 2);

  return (
    <div class="diff" style={{ "--digits": digits }}>
      {rows.length === 0 && <p class="diff-remark">{t.noLines}</p>}
      {rows.slice(0, shown).map((row, index) => {
        if (!isLine(row)) return <Break key={index} row={row} />;
        const attached = below?.(row);
        return (
          <Fragment key={index}>
            <Line line={row} marked={!!attached} onLine={onLine} />
            {attached && <div class="diff-below">{attached}</div>}
          </Fragment>
        );
      })}
      {rows.length > shown && (
        <button type="button" class="diff-more" onClick={() => setShown(shown + 3 * PAGE)}>
          {t.moreLines(rows.length - shown)}
        </button>
      )}
    </div>
  );
}

const marks = { added: "+", removed: "−", same: " " };

function Line({ line, marked, onLine }: { line: DiffLine; marked: boolean; onLine: Props["onLine"] }) {
  const look = { class: "diff-line", "data-kind": line.kind, "data-marked": marked };
  const parts = (
    <>
      <span class="diff-number">{line.number}</span>
      <span class="diff-mark">{marks[line.kind]}</span>
      <code>{revealHidden(line.text)}</code>
    </>
  );
  if (!onLine) return <div {...look}>{parts}</div>;
  return (
    <button type="button" {...look} onClick={() => onLine(line)}>
      {parts}
    </button>
  );
}

function Break({ row: { kind, text } }: { row: DiffBreak }) {
  if (kind === "binary") return <p class="diff-remark">{t.binary}</p>;
  return (
    <p class={`diff-${kind}`}>
      {kind === "hunk" && "⋯ "}
      {revealHidden(text)}
    </p>
  );
}

/** How many lines a change adds and removes. */
export function DiffSize({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="diff-size" role="img" aria-label={t.size(added, removed)}>
      {added > 0 && <span data-kind="added">+{added}</span>}
      {removed > 0 && <span data-kind="removed">−{removed}</span>}
    </span>
  );
}
