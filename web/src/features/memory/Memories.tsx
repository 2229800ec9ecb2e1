import "./memory.css";
import { useEffect, useState } from "preact/hooks";
import type { Knowledge, Memory, MemoryScope } from "../../api/schema";
import { useEditor } from "../../app/editor";
import { shortDate } from "../../lib/time";
import { Badge, ChoiceField, Group, optionsOf, Row, TextField } from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { EditMemory, EditNote } from "./editors";
import { MemoryList } from "./MemoryList";
import { t } from "./text";

const TYPING_PAUSE = 200;

export function Memories({ conversation: { id } }: ConversationProps) {
  const [shown, setShown] = useState<"memory" | "knowledge">("memory");
  const [scope, setScope] = useState<MemoryScope>("personal");
  const [typed, setTyped] = useState("");
  const [query, setQuery] = useState("");
  const [open, edit] = useEditor<Memory | Knowledge>();
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed.trim()), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typed]);

  if (open) {
    const editor = { botId: id, scope };
    return "kind" in open ? <EditMemory {...editor} memory={open} /> : <EditNote {...editor} id={open.id} />;
  }
  return (
    <>
      <Group>
        <ChoiceField
          label={t.show}
          value={shown}
          onChange={setShown}
          options={optionsOf({ memory: t.memories, knowledge: t.notes })}
        />
        <ChoiceField
          label={t.whose}
          value={scope}
          onChange={setScope}
          options={optionsOf({ personal: t.personal, shared: t.shared })}
        />
        <TextField label={t.search} value={typed} onChange={setTyped} />
      </Group>
      <MemoryList key={`${shown} ${scope} ${query}`} botId={id} {...{ shown, scope, query }}>
        {(item) => <ItemRow key={item.id} item={item} onClick={() => edit(item)} />}
      </MemoryList>
    </>
  );
}

function ItemRow({ item, onClick }: { item: Memory | Knowledge; onClick: () => void }) {
  if (!("kind" in item)) return <Row title={item.title} detail={item.excerpt} onClick={onClick} />;
  const facts = [t.kinds[item.kind], t.importanceOf(item.importance), shortDate(item.observedAt)];
  return (
    <Row title={<span class="memory-text">{item.content}</span>} detail={facts.join(" · ")} onClick={onClick}>
      {item.metadata.pinned && <Badge>{t.pinned}</Badge>}
    </Row>
  );
}
