import "./project.css";
import { CornerLeftUp, Folder, FolderGit2, FolderOpen, LogOut } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { UpdateBotRequest } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Badge, Button, confirm, Dialog, Empty, Form, Group, Loaded, Row, SwitchField, TextField } from "../../ui";
import { revealHidden } from "../cards/reveal";
import type { ConversationProps } from "../conversation/conversation";
import { t } from "./text";

/** Where a bot works. */
export function Project({ conversation: { id } }: ConversationProps) {
  const path = { botId: id };
  const saved = useResource("/api/bots/{botId}", { path, query: { avatar: "omit" }, changes: ["bots"] });
  const [choosing, setChoosing] = useState(false);
  const save = (body: UpdateBotRequest) => api.patch("/api/bots/{botId}", { path, body }).finally(saved.reload);

  async function choose(project: string) {
    await save({ project });
    setChoosing(false);
  }

  async function leave() {
    if (await confirm({ title: t.leaveTitle, text: t.leaveText, action: t.leave })) await save({ project: "" });
  }

  return (
    <>
      <Loaded from={saved}>
        {({ bot }) =>
          bot && bot.project !== bot.folder ? (
            <>
              <Group hint={t.about}>
                <Row icon={FolderGit2} title={<code class="small">{revealHidden(bot.project)}</code>} />
              </Group>
              <Group>
                <SwitchField
                  label={t.worktree}
                  hint={t.worktreeHint}
                  value={bot.worktree}
                  onChange={(worktree) => save({ worktree })}
                />
              </Group>
              <Group>
                <Row icon={FolderOpen} title={t.change} onClick={() => setChoosing(true)} />
                <Row icon={LogOut} title={t.leave} onClick={leave} />
              </Group>
            </>
          ) : (
            <Empty icon={FolderGit2} title={t.none} text={t.noneHint}>
              <Button variant="primary" onClick={() => setChoosing(true)}>
                {t.choose}
              </Button>
            </Empty>
          )
        }
      </Loaded>
      {choosing && <Chooser choose={choose} close={() => setChoosing(false)} />}
    </>
  );
}

const parentOf = (path: string) => path.slice(0, path.lastIndexOf("/")) || "/";

/** Takes a typed path or URL, and below it offers the server's folders to tap through. */
function Chooser({ choose, close }: { choose: (project: string) => Promise<void>; close: () => void }) {
  const [place, setPlace] = useState("");
  const [opened, setOpened] = useState("");
  const listing = useResource("/api/folders", { query: { path: opened } });

  function open(path: string) {
    setPlace(path);
    setOpened(path);
  }

  function type(typed: string) {
    setPlace(typed);
    if (typed.startsWith("/") && typed.endsWith("/")) setOpened(typed);
  }

  return (
    <Dialog title={t.choose} onClose={close}>
      <Form onSubmit={() => choose(place)} submitLabel={t.use} onCancel={close}>
        <TextField label={t.place} placeholder="/srv/projects/shop" required value={place} onChange={type} />
        <div class="server-folders group-card">
          {listing.fault.value && <Row icon={CornerLeftUp} title={t.up} onClick={() => open(parentOf(opened))} />}
          <Loaded from={listing}>
            {({ path, folders }) => (
              <>
                {path !== "/" && <Row icon={CornerLeftUp} title={t.up} onClick={() => open(parentOf(path))} />}
                {folders.map((folder) => (
                  <Row
                    key={folder.path}
                    icon={Folder}
                    title={revealHidden(folder.path.split("/").pop() ?? "")}
                    onClick={() => open(folder.path)}
                  >
                    {folder.repository && <Badge>{t.repository}</Badge>}
                  </Row>
                ))}
              </>
            )}
          </Loaded>
        </div>
      </Form>
    </Dialog>
  );
}
