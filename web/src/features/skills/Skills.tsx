import "./skills.css";
import { FileUp, GitBranch, Sparkles, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { asFault, explain, Fault } from "../../api/fault";
import { dataUrl } from "../../lib/browser";
import { useResource } from "../../live/resource";
import {
  Button,
  confirm,
  confirmDelete,
  Empty,
  FilePicker,
  Form,
  Group,
  IconButton,
  Loaded,
  ProblemAlert,
  Row,
  TextField,
  toast,
  useFields,
} from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { t } from "./text";

const ROUTE = "/api/bots/{botId}/skills";
const MAX_FILE = 10 << 20;

type Source = { url: string; folder: string } | { file: string };

async function addSkills(botId: string, source: Source) {
  const send = (replace: boolean) => api.post(ROUTE, { path: { botId }, body: { ...source, replace } });
  const added = await send(false).catch(async (error) => {
    const fault = asFault(error);
    if (fault.code !== "SKILL_EXISTS") throw fault;
    const question = { title: t.replaceTitle, text: explain(fault), action: t.replace, danger: true };
    return (await confirm(question)) ? send(true) : undefined;
  });
  if (added) toast(t.added(added.skills.map(({ name }) => name)));
}

async function addFile(botId: string, file: File) {
  if (file.size > MAX_FILE) throw new Fault("SKILL_FILE_TOO_LARGE", t.fileKinds);
  const [, base64 = ""] = (await dataUrl(file)).split(";base64,");
  await addSkills(botId, { file: base64 });
}

export function Skills({ conversation: { id: botId } }: ConversationProps) {
  const list = useResource(ROUTE, { path: { botId }, changes: ["history"] });
  const [fetching, setFetching] = useState(false);
  const [uploading, setUploading] = useState(false);
  const [fault, setFault] = useState<Fault>();

  function upload([file]: File[]) {
    if (!file) return;
    setFault(undefined);
    setUploading(true);
    void addFile(botId, file)
      .catch((error) => setFault(asFault(error)))
      .finally(() => setUploading(false));
  }

  async function remove(name: string) {
    if (await confirmDelete(t.removeTitle(name), t.removeText))
      await api.delete("/api/bots/{botId}/skills/{name}", { path: { botId, name } });
  }

  return (
    <Loaded from={list}>
      {({ skills }) => (
        <>
          <div class="cluster">
            <Button small icon={GitBranch} aria-expanded={fetching} onClick={() => setFetching(!fetching)}>
              {t.fromGit}
            </Button>
            <FilePicker onPick={upload}>
              {(open) => (
                <Button small icon={FileUp} busy={uploading} onClick={open}>
                  {t.fromFile}
                </Button>
              )}
            </FilePicker>
          </div>
          <ProblemAlert of={fault} />
          {fetching && <FromGit botId={botId} close={() => setFetching(false)} />}
          {skills.length === 0 ? (
            <Empty icon={Sparkles} title={t.none} text={`${t.about} ${t.fileKinds} ${t.trust}`} />
          ) : (
            <Group hint={`${t.fileKinds} ${t.trust}`}>
              {skills.map(({ name, description }) => (
                <Row
                  key={name}
                  title={name}
                  detail={description && <span class="skill-description">{description}</span>}
                >
                  <IconButton small icon={Trash2} label={t.remove(name)} onClick={() => remove(name)} />
                </Row>
              ))}
            </Group>
          )}
        </>
      )}
    </Loaded>
  );
}

function FromGit({ botId, close }: { botId: string; close: () => void }) {
  const { values, bind } = useFields({ url: "", folder: "" });
  return (
    <Form onSubmit={() => addSkills(botId, values).then(close)} submitLabel={t.add} onCancel={close}>
      <Group>
        <TextField label={t.url} placeholder="https://example.com/you/skills.git" required verbatim {...bind("url")} />
        <TextField label={t.folder} hint={t.folderHint} placeholder="skills/pdf" verbatim {...bind("folder")} />
      </Group>
    </Form>
  );
}
