import { useState } from "preact/hooks";
import { Dialog, Form, TextField, toast } from "../../ui";
import { revealHidden } from "../cards/reveal";
import { send } from "../composer/outbox";
import { isLine, readDiff, type DiffLine } from "../work/diffLines";
import { t } from "./text";

/** The line that a comment is about. */
export interface Spot {
  path: string;
  line: DiffLine;
  /** The hunks that it is in. */
  diff: string;
  /** The commit or the worktree, if it is not the file as the bot now has it. */
  where?: string;
}

const LINES_BEFORE = 3;
const LONGEST_LINE = 300;
const marks = { added: "+", removed: "-", same: " " };

/** The line, after the few that lead to it. */
function excerptOf({ diff, line }: Spot): string {
  const rows = readDiff(diff);
  const end = rows.findIndex((row) => isLine(row) && row.kind === line.kind && row.number === line.number) + 1;
  const near = rows.slice(Math.max(0, end - 1 - LINES_BEFORE), end);
  return near
    .slice(near.findLastIndex((row) => !isLine(row)) + 1)
    .filter(isLine)
    .map(({ kind, text }) => marks[kind] + (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text))
    .join("\n");
}

/** Backticks that nothing in the text can close. */
const fenceFor = (text: string, least: number) =>
  "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));

function messageOf(spot: Spot, comment: string): string {
  const [path, excerpt] = [revealHidden(spot.path).replaceAll("\n", " "), revealHidden(excerptOf(spot))];
  const [ticks, fence] = [fenceFor(path, 1), fenceFor(excerpt, 3)];
  const name = path.includes("`") ? `${ticks} ${path} ${ticks}` : ticks + path + ticks;
  const heading = (spot.line.kind === "removed" ? t.onRemovedLine : t.onLine)(name, spot.line.number);
  return `${heading}${spot.where ? ` (${spot.where})` : ""}:\n\n${fence}diff\n${excerpt}\n${fence}\n\n${comment.trim()}`;
}

/** Sends a comment as a message in the bot's chat. It is a dialog, so it outlasts a diff that changes meanwhile. */
export function Comment({ botId, spot, close }: { botId: string; spot: Spot; close: () => void }) {
  const [comment, setComment] = useState("");

  function submit() {
    send({ kind: "bots", id: botId }, { text: messageOf(spot, comment), images: [], files: [] });
    toast(t.sent);
    close();
    return Promise.resolve();
  }

  return (
    <Dialog title={t.commentOn(spot.line.number)} onClose={close}>
      <Form onSubmit={submit} submitLabel={t.send} onCancel={close}>
        <p class="commented-line">
          <span class="muted">{revealHidden(spot.path)}</span>
          <code class="verbatim">{revealHidden(excerptOf(spot))}</code>
        </p>
        <TextField label={t.comment} rows={3} required value={comment} onChange={setComment} />
      </Form>
    </Dialog>
  );
}
