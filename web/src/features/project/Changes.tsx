import "./project.css";
import { ChevronDown, FileDiff, GitBranch, RefreshCw } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ChangedFile, Commit } from "../../api/schema";
import { address } from "../../lib/address";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Badge, Button, Empty, Group, IconButton, Loaded, ProblemAlert, Row } from "../../ui";
import { botById } from "../bots/store";
import { revealHidden } from "../cards/reveal";
import type { ConversationProps } from "../conversation/conversation";
import { Diff, DiffSize } from "../work/Diff";
import { Comment, type Spot } from "./Comment";
import { SeatField } from "./SeatField";
import { t } from "./text";

/** No event tells of an edit, so the changes are read this often while the bot works. */
const REFRESH_EVERY = 10_000;
/** So many changed lines are shown unfolded. */
const SHORT_CHANGE = 200;

/** Which changes are shown: a seat's uncommitted ones, or those of a commit. */
interface Source {
  botId: string;
  seatId: string;
  commit?: string;
  comment: (spot: Spot) => void;
}

export function Changes({ conversation: { id: botId } }: ConversationProps) {
  const [seatId, setSeatId] = useState("");
  const [spot, setSpot] = useState<Spot>();
  const changes = useResource("/api/bots/{botId}/changes", { path: { botId }, query: { seatId } });
  const working = botById(botId)?.working;
  useEffect(() => {
    if (changes.data.peek() || changes.fault.peek()) void changes.reload();
    const timer = working ? setInterval(() => document.hidden || void changes.reload(), REFRESH_EVERY) : undefined;
    return () => clearInterval(timer);
  }, [changes, working]);

  return (
    <>
      <SeatField botId={botId} value={seatId} onChange={setSeatId} />
      <Loaded from={changes}>
        {({ repository, branch, folder, files, moreFiles, commits }) => {
          if (!repository) return <NoRepository botId={botId} />;
          const comment = (at: Spot) => setSpot({ where: seatId && folder, ...at });
          const source = { botId, seatId, comment };
          return (
            <>
              <ProblemAlert tone="warning" of={changes.fault.value} />
              <p class="branch">
                <GitBranch size={16} aria-hidden />
                <code class="truncate">{revealHidden(branch || "HEAD")}</code>
                <IconButton small icon={RefreshCw} label={t.refresh} onClick={changes.reload} />
              </p>
              <Group title={t.uncommitted} hint={files.length > 0 ? t.tapToComment : undefined}>
                {files.length === 0 && <Row title={<span class="muted">{t.clean}</span>} />}
                <ChangedFiles files={files} more={moreFiles} source={source} />
              </Group>
              {commits.length > 0 && (
                <Group title={t.commits}>
                  {commits.map((commit) => (
                    <CommitRow key={commit.id} commit={commit} source={source} />
                  ))}
                </Group>
              )}
            </>
          );
        }}
      </Loaded>
      {spot && <Comment botId={botId} spot={spot} close={() => setSpot(undefined)} />}
    </>
  );
}

function NoRepository({ botId }: { botId: string }) {
  return (
    <Empty icon={FileDiff} title={t.noRepository} text={t.noRepositoryHint}>
      <Button href={address`/bots/${botId}/project`}>{t.choose}</Button>
    </Empty>
  );
}

interface FoldProps {
  title: ComponentChildren;
  detail?: string;
  /** At the end of its row. */
  end?: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

function Fold({ title, detail, end, startsOpen = false, children }: FoldProps) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <div class="change">
      <button type="button" class="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span class="row-text">
          <span>{title}</span>
          {detail && <span class="muted small">{detail}</span>}
        </span>
        {end}
        <ChevronDown size={16} class="muted" aria-hidden />
      </button>
      {open && children}
    </div>
  );
}

function CommitRow({ commit, source }: { commit: Commit; source: Source }) {
  const short = commit.id.slice(0, 7);
  const comment = (spot: Spot) => source.comment({ ...spot, where: short });
  return (
    <Fold title={revealHidden(commit.subject)} detail={`${commit.authorName} · ${dateAndTime(commit.at)} · ${short}`}>
      <CommitChanges source={{ ...source, commit: commit.id, comment }} />
    </Fold>
  );
}

function CommitChanges({ source }: { source: Required<Source> }) {
  const { botId, seatId, commit } = source;
  const changes = useResource("/api/bots/{botId}/changes/{commit}", { path: { botId, commit }, query: { seatId } });
  return (
    <Loaded from={changes}>
      {({ body, files, moreFiles }) => (
        <>
          {body && <p class="change-remark verbatim">{revealHidden(body)}</p>}
          <ChangedFiles files={files} more={moreFiles} source={source} />
        </>
      )}
    </Loaded>
  );
}

function ChangedFiles({ files, more, source }: { files: ChangedFile[]; more: number; source: Source }) {
  const lines = files.reduce((sum, file) => sum + (file.unshown ? 1 : file.added + file.removed), 0);
  const isShort = lines <= SHORT_CHANGE && files.every(({ unshown }) => unshown !== "deferred");
  return (
    <>
      {files.map((file) => {
        const status = file.status && t.statuses[file.status];
        const end = (
          <>
            {status && <Badge>{status}</Badge>}
            {file.added + file.removed > 0 && <DiffSize added={file.added} removed={file.removed} />}
          </>
        );
        return (
          <Fold
            key={file.path}
            title={<code class="small">{revealHidden(file.path)}</code>}
            detail={file.oldPath && t.renamedFrom(revealHidden(file.oldPath))}
            end={end}
            startsOpen={isShort}
          >
            {file.unshown === "deferred" ? (
              <Deferred path={file.path} source={source} />
            ) : (
              <Hunks {...{ file, source }} />
            )}
          </Fold>
        );
      })}
      {more > 0 && <p class="change-remark">{t.moreFiles(more)}</p>}
    </>
  );
}

/** A diff that did not fit in the list's answer. */
function Deferred({ path, source }: { path: string; source: Source }) {
  const { botId, seatId, commit = "" } = source;
  const route = commit ? "/api/bots/{botId}/changes/{commit}" : "/api/bots/{botId}/changes";
  const alone = useResource(route, { path: { botId, commit }, query: { seatId, path } });
  return <Loaded from={alone}>{({ files }) => files.map((file) => <Hunks {...{ file, source }} />)}</Loaded>;
}

function Hunks({ file: { path, diff, unshown }, source }: { file: ChangedFile; source: Source }) {
  if (unshown) return <p class="change-remark">{unshown === "binary" ? t.binary : t.large}</p>;
  return <Diff diff={diff} onLine={(line) => source.comment({ path, diff, line })} />;
}
