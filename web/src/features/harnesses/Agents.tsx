import { Pencil, Plus, X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { api } from "../../api/client";
import { Fault } from "../../api/fault";
import type { Harness } from "../../api/schema";
import { closeEditor, useEditor } from "../../app/editor";
import {
  Badge,
  common,
  confirm,
  Form,
  Group,
  IconButton,
  Loaded,
  Row,
  saveMerging,
  TextField,
  useFields,
} from "../../ui";
import { harnesses } from "./store";
import { t } from "./text";

const BLANK = { id: "", title: "", command: "" };
type Agent = typeof BLANK;

export function Agents() {
  const [open, edit] = useEditor<Agent>();
  useEffect(() => void harnesses.reload(), []);
  if (open) return <AgentForm saved={open} />;
  return (
    <Loaded from={harnesses}>
      {(list) => (
        <Group hint={t.about}>
          {list.harnesses.map(
            ({ command, ...one }) =>
              command && (
                <Row key={one.id} title={<Name {...one} />} detail={<code>{command}</code>}>
                  <IconButton icon={Pencil} label={t.editNamed(one.title)} onClick={() => edit({ ...one, command })} />
                  <IconButton icon={X} label={t.removeNamed(one.title)} onClick={() => remove(one)} />
                </Row>
              ),
          )}
          <Row icon={Plus} title={t.add} onClick={() => edit(BLANK)} />
        </Group>
      )}
    </Loaded>
  );
}

function Name({ title, installed }: Harness) {
  return (
    <span class="cluster">
      {title}
      {!installed && <Badge tone="warning">{t.notInstalled}</Badge>}
    </span>
  );
}

async function remove({ id, title }: Harness) {
  if (!(await confirm({ title: t.removeTitle(title), text: t.removeText, action: common.remove, danger: true })))
    return;
  await api.delete("/api/harnesses/{harnessId}", { path: { harnessId: id } });
  await harnesses.reload();
}

function AgentForm({ saved }: { saved: Agent }) {
  const { values, base, bind } = useFields(saved);
  const isNew = saved === BLANK;

  async function save() {
    const { title, command } = values;
    const id = values.id.trim().toLowerCase();
    if (isNew && harnesses.data.value?.harnesses.some((one) => one.id === id)) throw new Fault("ID_TAKEN", t.taken);
    if (!/^[a-z0-9-]+$/.test(id)) throw new Fault("ID_INVALID", `${t.id}: ${t.idHint}`);
    const body = { title, command, base: isNew ? undefined : { title, command, ...base } };
    await saveMerging((overrule) =>
      api.put("/api/harnesses/{harnessId}", { path: { harnessId: id }, body: { ...body, overrule } }),
    );
    await harnesses.reload();
    closeEditor();
  }

  return (
    <Form onSubmit={save} onCancel={closeEditor}>
      <Group title={isNew ? t.add : saved.id} hint={t.about}>
        {isNew && <TextField label={t.id} hint={t.idHint} required {...bind("id")} />}
        <TextField label={common.name} {...bind("title")} />
        <TextField label={t.command} hint={t.commandHint} placeholder="my-agent --acp" required {...bind("command")} />
      </Group>
    </Form>
  );
}
