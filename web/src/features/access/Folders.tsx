import { Cpu, Folder as FolderIcon, FolderGit2, House, Paperclip, Plus, Settings, Wrench } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Bot, Folder } from "../../api/schema";
import { address } from "../../lib/address";
import { Dialog, Form, Group, Row, SwitchField, TextField, useFields } from "../../ui";
import { revealHidden } from "../cards/reveal";
import { t as project } from "../project/text";
import { Revoke } from "./Revoke";
import { t } from "./text";

interface Props {
  bot: Bot;
  /** The folders that the server gives every bot. */
  common: string[];
  save: (folders: Folder[]) => Promise<unknown>;
}

export function Folders({ bot, common, save }: Props) {
  const [adding, setAdding] = useState(false);
  const without = (path: string) => bot.folders.filter((folder) => folder.path !== path);

  async function add(folder: Folder) {
    await save([...without(folder.path), folder]);
    setAdding(false);
  }

  return (
    <>
      <Group title={t.files} hint={t.filesHint}>
        <Row icon={House} title={t.ownFolder} detail={t.writes} />
        {bot.project !== bot.folder && (
          <Row
            icon={FolderGit2}
            title={revealHidden(bot.project)}
            detail={bot.worktree ? project.inWorktree : project.inProject}
            href={address`/bots/${bot.id}/project`}
          />
        )}
        <Row icon={Cpu} title={t.system} detail={t.reads} />
        <Row icon={Settings} title={t.cliSettings} detail={t.reads} />
        <Row icon={Wrench} title={t.sharedTools} detail={bot.writesSharedTools ? t.writes : t.reads} />
        <Row icon={Paperclip} title={t.sent} detail={t.reads} />
        {common.map((path) => (
          <Row key={path} icon={FolderIcon} title={revealHidden(path)} detail={t.common} />
        ))}
        {bot.folders.map(({ path, write }) => (
          <Row key={path} icon={FolderIcon} title={revealHidden(path)} detail={write ? t.writes : t.reads}>
            <Revoke what={path} onClick={() => save(without(path))} />
          </Row>
        ))}
        <Row icon={Plus} title={t.addFolder} onClick={() => setAdding(true)} />
      </Group>
      {adding && <NewFolder add={add} close={() => setAdding(false)} />}
    </>
  );
}

function NewFolder({ add, close }: { add: (folder: Folder) => Promise<void>; close: () => void }) {
  const { values, bind } = useFields({ path: "", write: false });
  return (
    <Dialog title={t.addFolder} onClose={close}>
      <Form onSubmit={() => add(values)} submitLabel={t.add} onCancel={close}>
        <TextField label={t.folderPath} hint={t.folderHint} placeholder="/srv/projects" required {...bind("path")} />
        <SwitchField label={t.mayWrite} {...bind("write")} />
      </Form>
    </Dialog>
  );
}
