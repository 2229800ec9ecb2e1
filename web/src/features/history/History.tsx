import "./history.css";
import { ChevronDown, Eraser, GitBranch, Undo2, Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Commit, ListHistoryResponse } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Button, common, confirm, Empty, Form, Group, Loaded, TextField, toast, useFields } from "../../ui";
import { revealHidden } from "../cards/reveal";
import type { ConversationProps } from "../conversation/conversation";
import { CodeBlock } from "../markdown/CodeBlock";
import { subjectOf } from "./subject";
import { t } from "./text";

const PAGE = 20;

const useCommits = (botId: string, offset: number) =>
  useResource("/api/bots/{botId}/history", { path: { botId }, query: { limit: PAGE, offset }, changes: ["history"] });

export function History({ conversation: { id: botId } }: ConversationProps) {
  const [pages, setPages] = useState(1);
  const [pushing, setPushing] = useState(false);
  const newest = useCommits(botId, 0);
  if (newest.fault.value?.code === "GIT_MISSING") return <Empty icon={GitBranch} title={t.noGit} text={t.noGitHint} />;
  return (
    <Loaded from={newest}>
      {(page) => (
        <>
          <div class="cluster">
            <Button small icon={Upload} aria-expanded={pushing} onClick={() => setPushing(!pushing)}>
              {t.remote}
            </Button>
            <Button small icon={Eraser} onClick={() => eraseDeleted(botId)}>
              {t.erase}
            </Button>
          </div>
          {pushing && <Push botId={botId} remote={page.remote} onPushed={() => setPushing(false)} />}
          <Group hint={t.about}>
            <Page botId={botId} page={page} offset={0} wanted={pages * PAGE} onOlder={() => setPages(pages + 1)} />
          </Group>
        </>
      )}
    </Loaded>
  );
}

async function eraseDeleted(botId: string) {
  if (!(await confirm({ title: t.eraseTitle, text: t.eraseText, action: t.eraseAction, danger: true }))) return;
  const { erased } = await api.post("/api/bots/{botId}/history/erase-deleted", { path: { botId } });
  toast(erased > 0 ? t.erased : t.nothingToErase);
}

interface PageProps {
  botId: string;
  offset: number;
  /** How many commits to show in all. */
  wanted: number;
  onOlder: () => void;
}

function Page({ page, ...props }: PageProps & { page: ListHistoryResponse }) {
  const offset = props.offset + PAGE;
  return (
    <>
      {page.commits.map((commit) => (
        <CommitRow key={commit.id} commit={commit} botId={props.botId} />
      ))}
      {page.hasMore &&
        (offset < props.wanted ? (
          <OlderPage {...props} offset={offset} />
        ) : (
          <button type="button" class="row" onClick={props.onOlder}>
            {t.older}
          </button>
        ))}
    </>
  );
}

function OlderPage(props: PageProps) {
  const older = useCommits(props.botId, props.offset);
  return <Loaded from={older}>{(page) => <Page {...props} page={page} />}</Loaded>;
}

function authorOf({ authorId, authorName }: Commit): string {
  if (authorId === "user") return common.you;
  return authorId === "hand" ? t.byHand : authorName;
}

function CommitRow({ commit, botId }: { commit: Commit; botId: string }) {
  const [open, setOpen] = useState(false);
  return (
    <div class="commit">
      <button type="button" class="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span class="row-text">
          <span>{subjectOf(commit.subject)}</span>
          <span class="muted small">
            {authorOf(commit)} · {dateAndTime(commit.at)}
          </span>
        </span>
        <ChevronDown size={16} class="muted" aria-hidden />
      </button>
      {open && <Changes path={{ botId, commit: commit.id }} onReverted={() => setOpen(false)} />}
    </div>
  );
}

function Changes({ path, onReverted }: { path: { botId: string; commit: string }; onReverted: () => void }) {
  const changes = useResource("/api/bots/{botId}/history/{commit}", { path });

  async function revert() {
    if (!(await confirm({ title: t.revertTitle, text: t.revertText, action: t.revert }))) return;
    await api.post("/api/bots/{botId}/history/{commit}/revert", { path });
    toast(t.reverted);
    onReverted();
  }

  return (
    <div class="commit-changes stack">
      <Loaded from={changes}>
        {({ commit, files, moreFiles, revertible }) => (
          <>
            {files.map(({ path, diff }) => (
              <div>
                <code class="small">{path}</code>
                {diff ? <CodeBlock wrap code={revealHidden(diff)} language="diff" /> : <p class="muted">{t.noDiff}</p>}
              </div>
            ))}
            {moreFiles > 0 && <p class="muted">{t.moreFiles(moreFiles)}</p>}
            <div class="commit-footer">
              <code class="muted small">{commit?.id.slice(0, 7)}</code>
              {revertible && (
                <Button small icon={Undo2} onClick={revert}>
                  {t.revert}
                </Button>
              )}
            </div>
          </>
        )}
      </Loaded>
    </div>
  );
}

function Push({ botId, remote, onPushed }: { botId: string; remote: string; onPushed: () => void }) {
  const { values, bind } = useFields({ url: remote });

  async function push() {
    await api.post("/api/bots/{botId}/push", { path: { botId }, body: values });
    toast(t.pushed);
    onPushed();
  }

  return (
    <Form onSubmit={push} submitLabel={t.push}>
      <Group>
        <TextField label={t.url} hint={t.urlHint} placeholder="git@example.com:you/bot.git" required {...bind("url")} />
      </Group>
    </Form>
  );
}
