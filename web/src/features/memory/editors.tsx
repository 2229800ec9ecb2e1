import type { ComponentChildren } from "preact";
import { api } from "../../api/client";
import type { GetKnowledgeResponse, Memory, MemoryScope } from "../../api/schema";
import { closeEditor } from "../../app/editor";
import { useResource } from "../../live/resource";
import {
  Button,
  common,
  confirmDelete,
  Form,
  Group,
  Loaded,
  optionsOf,
  saveMerging,
  SelectField,
  SwitchField,
  TextField,
  toast,
  useFields,
} from "../../ui";
import { t } from "./text";

const MEMORY = "/api/bots/{botId}/memory/{memoryId}";
const NOTE = "/api/bots/{botId}/knowledge/entries/{noteId}";

interface EditorProps {
  botId: string;
  scope: MemoryScope;
}

export function EditMemory({ memory, botId, scope }: EditorProps & { memory: Memory }) {
  const path = { botId, memoryId: memory.id };
  const { values, edits, bind } = useFields({
    content: memory.content,
    kind: memory.kind,
    importance: `${memory.importance}`,
    pinned: memory.metadata.pinned ?? false,
  });
  async function save() {
    const { pinned, ...revised } = edits;
    // The pin goes first: a revision inherits it, and has another id.
    if (pinned !== undefined) await api.post(`${MEMORY}/pin`, { path, body: { pinned, scope } });
    if (Object.keys(revised).length === 0) return;
    const body = { content: values.content, kind: values.kind, importance: Number(values.importance), scope };
    const base = { content: memory.content, kind: memory.kind, importance: memory.importance };
    await saveMerging((overrule) => api.patch(MEMORY, { path, body: { ...body, base, overrule } }));
  }
  const remove = () => api.delete(MEMORY, { path, query: { scope } });
  return (
    <Editor question={t.deleteMemory} {...{ botId, scope, save, remove }}>
      <Group>
        <TextField required rows={5} label={t.content} {...bind("content")} />
        <SelectField label={t.kind} options={optionsOf(t.kinds)} {...bind("kind")} />
        <SelectField label={t.importance} options={importances} {...bind("importance")} />
        <SwitchField label={t.pinned} hint={t.pinnedHint} {...bind("pinned")} />
      </Group>
    </Editor>
  );
}

const importances = Array.from({ length: 10 }, (_, i) => ({ value: `${i + 1}`, label: i + 1 }));

export function EditNote({ id, ...editor }: EditorProps & { id: string }) {
  const note = useResource(NOTE, { path: { botId: editor.botId, noteId: id }, query: { scope: editor.scope } });
  return <Loaded from={note}>{(loaded) => <NoteForm {...editor} id={id} note={loaded} />}</Loaded>;
}

function NoteForm({ id, note, botId, scope }: EditorProps & { id: string; note: GetKnowledgeResponse }) {
  const { values, base, bind } = useFields({ title: note.title, content: note.content });
  const path = { botId, noteId: id };
  const body = { ...values, scope, base: { ...values, ...base } };
  const save = () => saveMerging((overrule) => api.put(NOTE, { path, body: { ...body, overrule } }));
  const remove = () => api.delete(NOTE, { path, query: { scope } });
  return (
    <Editor question={t.deleteNote} {...{ botId, scope, save, remove }}>
      <Group hint={note.source && t.source(note.source)}>
        <TextField required label={t.noteTitle} {...bind("title")} />
        <TextField required rows={12} label={t.content} {...bind("content")} />
      </Group>
    </Editor>
  );
}

interface FrameProps extends EditorProps {
  /** Asked before a deletion. */
  question: string;
  save: () => Promise<unknown>;
  remove: () => Promise<unknown>;
  children: ComponentChildren;
}

function Editor(props: FrameProps) {
  async function save() {
    await props.save();
    toast(common.saved);
    closeEditor();
  }
  async function remove() {
    // What all bots share has no history.
    const hasHistory = props.scope === "personal";
    if (!(await confirmDelete(props.question, hasHistory ? t.deleteText + t.historyKeeps : t.deleteText))) return;
    await props.remove();
    closeEditor();
  }
  const deleteButton = (
    <Button variant="danger" onClick={remove}>
      {common.delete}
    </Button>
  );
  return (
    <Form onSubmit={save} actions={deleteButton} onCancel={closeEditor}>
      {props.children}
    </Form>
  );
}
