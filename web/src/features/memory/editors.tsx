import type { ComponentChildren } from "preact";
import { api, path } from "../../api/client";
import type { GetKnowledgeResponse, Memory, MemoryKind } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Button } from "../../ui/Button";
import { confirm } from "../../ui/Dialog";
import { Form, SelectField, SwitchField, TextField, useFields } from "../../ui/form";
import { Group } from "../../ui/Pane";
import { Loaded } from "../../ui/states";
import { common } from "../../ui/text";
import { toast } from "../../ui/toast";
import type { Place } from "./Shelf";
import { t } from "./text";

type EditorProps = Place & { onClose: () => void };

export function EditMemory({ memory, ...editor }: EditorProps & { memory: Memory }) {
  const { scope } = editor;
  const url = editor.url + path`/${memory.id}`;
  const { values, edits, bind } = useFields({
    content: memory.content,
    kind: memory.kind,
    importance: `${memory.importance}`,
    pinned: memory.metadata.pinned ?? false,
  });
  async function save() {
    const { pinned, ...revised } = edits;
    // The pin goes first: a revision inherits it, and has another id.
    if (pinned !== undefined) await api.post(`${url}/pin`, { pinned, scope });
    if (Object.keys(revised).length === 0) return;
    await api.patch(url, { content: values.content, kind: values.kind, importance: Number(values.importance), scope });
  }
  const kinds = Object.entries(t.kinds).map(([kind, label]) => ({ value: kind as MemoryKind, label }));
  return (
    <Editor {...editor} url={url} question={t.deleteMemory} save={save}>
      <Group>
        <TextField required rows={5} label={t.content} {...bind("content")} />
        <SelectField label={t.kind} options={kinds} {...bind("kind")} />
        <SelectField label={t.importance} options={importances} {...bind("importance")} />
        <SwitchField label={t.pinned} hint={t.pinnedHint} {...bind("pinned")} />
      </Group>
    </Editor>
  );
}

const importances = Array.from({ length: 10 }, (_, i) => ({ value: `${i + 1}`, label: i + 1 }));

export function EditNote({ id, ...editor }: EditorProps & { id: string }) {
  const url = editor.url + path`/entries/${id}`;
  const note = useResource<GetKnowledgeResponse>(`${url}?scope=${editor.scope}`);
  return <Loaded from={note}>{(loaded) => <NoteForm {...editor} url={url} note={loaded} />}</Loaded>;
}

function NoteForm({ note, ...editor }: EditorProps & { note: GetKnowledgeResponse }) {
  const { values, bind } = useFields({ title: note.title, content: note.content });
  return (
    <Editor {...editor} question={t.deleteNote} save={() => api.put(editor.url, { ...values, scope: editor.scope })}>
      <Group hint={note.source && t.source(note.source)}>
        <TextField required label={t.noteTitle} {...bind("title")} />
        <TextField required rows={12} label={t.content} {...bind("content")} />
      </Group>
    </Editor>
  );
}

/** Saves or deletes the one item at `url`. */
function Editor(props: EditorProps & { question: string; save: () => Promise<void>; children: ComponentChildren }) {
  const { url, scope, onClose } = props;
  async function save() {
    await props.save();
    toast(common.saved);
    onClose();
  }
  async function remove() {
    if (!(await confirm({ title: props.question, text: t.deleteText, action: common.delete, danger: true }))) return;
    await api.delete(`${url}?scope=${scope}`);
    onClose();
  }
  const actions = (
    <>
      <Button variant="danger" onClick={remove}>
        {common.delete}
      </Button>
      <Button onClick={onClose}>{common.cancel}</Button>
    </>
  );
  return (
    <Form onSubmit={save} actions={actions}>
      {props.children}
    </Form>
  );
}
