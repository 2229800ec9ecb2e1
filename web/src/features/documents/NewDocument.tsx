import "./documents.css";
import { useRef } from "preact/hooks";
import { Fault } from "../../api/fault";
import { navigate } from "../../app/router";
import { address } from "../../lib/address";
import { stored } from "../../lib/stored";
import { BackButton, common, Form, Group, Pane, TextField } from "../../ui";
import { perConversation } from "../conversation/conversation";
import { draftAt, TextBox, typedSince } from "./Editor";
import { documentUrl } from "./link";
import { isAt, isDeleted, save, useDocuments } from "./store";
import { t } from "./text";

const blank = { kind: "notes", name: "", text: "" };
const draftIn = perConversation(({ id }) => stored(`document:new:${id}`, blank));

export function NewDocument({ roomId }: { roomId: string }) {
  const documents = useDocuments(roomId).data.value?.documents ?? [];
  const draft = draftIn({ kind: "rooms", id: roomId });
  /** What was last sent. If its answer was lost, the document of that name is this one. */
  const sent = useRef<{ url: string; base: string }>(undefined);
  const bind = (key: keyof typeof blank) => ({
    value: draft.value[key],
    onChange: (value: string) => (draft.value = { ...draft.value, [key]: value }),
  });

  async function create() {
    const { kind, name, text } = draft.value;
    const target = { roomId, kind: kind.trim(), name: name.trim().replace(/\.md$/i, "") };
    if (Object.values(target).some((part) => /^\.*$|\//.test(part))) throw new Fault("NAME", t.badName);
    if (sent.current?.url !== documentUrl(target)) {
      const namesake = documents.find(isAt(target));
      if (namesake && !isDeleted(namesake)) throw new Fault("NAME", t.exists);
      sent.current = { url: documentUrl(target), base: namesake?.digest ?? "" };
    }
    const { document } = await save(target, text, sent.current.base);
    draftAt({ roomId, ...document }).value = typedSince(text, draft.value.text, document);
    draft.value = blank;
    navigate(documentUrl({ roomId, ...document }), { replace: true });
  }

  const kinds = [...new Set(documents.map(({ kind }) => kind))];
  return (
    <Pane title={t.create} lead={<BackButton to={address`/rooms/${roomId}/documents`} />}>
      <Form onSubmit={create} keepsDraft>
        <Group>
          <TextField required label={t.kind} hint={t.kindHint} suggestions={kinds} {...bind("kind")} />
          <TextField required label={common.name} {...bind("name")} />
        </Group>
        <TextBox {...bind("text")} />
      </Form>
    </Pane>
  );
}
