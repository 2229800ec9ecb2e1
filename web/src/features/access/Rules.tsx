import { FilePen, Plug, Plus, SquareTerminal } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Rule } from "../../api/schema";
import { texts } from "../../lib/i18n";
import { useResource } from "../../live/resource";
import { Dialog, Form, Group, Loaded, Row, TextField } from "../../ui";
import { revealHidden } from "../cards/reveal";
import { Revoke } from "./Revoke";
import { t as access } from "./text";

const t = texts({
  en: {
    title: "Allowed without a card",
    hint: "It also reads its folder and project freely. Joined commands, substitutions and redirections pass on no rule.",
    commands: "Commands that start with this",
    edits: "Edits in this project",
    tool: "Calls of this tool",
    add: "Allow a command",
    prefix: "Commands that start with",
    prefixHint: "Whole words. Whatever follows them is allowed too.",
  },
  ja: {
    title: "確認なしで許可する操作",
    hint: "自分のフォルダーとプロジェクトは自由に読めます。連結、置換、リダイレクトを含むコマンドは、どのルールでも通りません。",
    commands: "これで始まるコマンド",
    edits: "このプロジェクト内の編集",
    tool: "このツールの呼び出し",
    add: "コマンドを許可",
    prefix: "コマンドの先頭",
    prefixHint: "単語単位で比べます。後に続く引数もすべて許可されます。",
  },
});

function lookOf({ prefix, edits }: Rule) {
  if (prefix) return { icon: SquareTerminal, detail: t.commands };
  return edits ? { icon: FilePen, detail: t.edits } : { icon: Plug, detail: t.tool };
}

/** What a bot that has to ask may do without a card. */
export function Rules({ botId }: { botId: string }) {
  const saved = useResource("/api/bots/{botId}/rules", { path: { botId }, changes: ["access"] });
  const [adding, setAdding] = useState(false);
  const revoke = (ruleId = "") =>
    api.delete("/api/bots/{botId}/rules/{ruleId}", { path: { botId, ruleId } }).finally(saved.reload);

  async function add(prefix: string) {
    await api.post("/api/bots/{botId}/rules", { path: { botId }, body: { prefix } }).finally(saved.reload);
    setAdding(false);
  }

  return (
    <Loaded from={saved}>
      {({ rules }) => (
        <>
          <Group title={t.title} hint={t.hint}>
            {rules.map((rule) => {
              const subject = revealHidden(rule.prefix ?? rule.edits ?? rule.tool ?? "");
              return (
                <Row key={rule.id} title={subject} {...lookOf(rule)}>
                  <Revoke what={subject} onClick={() => revoke(rule.id)} />
                </Row>
              );
            })}
            <Row icon={Plus} title={t.add} onClick={() => setAdding(true)} />
          </Group>
          {adding && <NewRule add={add} close={() => setAdding(false)} />}
        </>
      )}
    </Loaded>
  );
}

function NewRule({ add, close }: { add: (prefix: string) => Promise<void>; close: () => void }) {
  const [prefix, setPrefix] = useState("");
  return (
    <Dialog title={t.add} onClose={close}>
      <Form onSubmit={() => add(prefix)} submitLabel={access.add} onCancel={close}>
        <TextField
          label={t.prefix}
          hint={t.prefixHint}
          placeholder="npm test"
          required
          value={prefix}
          onChange={setPrefix}
        />
      </Form>
    </Dialog>
  );
}
