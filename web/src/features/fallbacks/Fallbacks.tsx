import { ArrowUp, Plus, X } from "lucide-preact";
import { api } from "../../api/client";
import type { Bot } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Button, common, Form, Group, Loaded, toast, useFields } from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { HarnessField } from "../harnesses/HarnessField";
import { ModelFields } from "../harnesses/ModelFields";
import { titleOf } from "../usage/limits";
import { t } from "./text";

const MAX_FALLBACKS = 5;

export function Fallbacks({ conversation: { id } }: ConversationProps) {
  const found = useResource("/api/bots/{botId}", { path: { botId: id }, changes: ["bots"] });
  return <Loaded from={found}>{({ bot }) => bot && <FallbacksForm bot={bot} reload={found.reload} />}</Loaded>;
}

function FallbacksForm({ bot, reload }: { bot: Bot; reload: () => Promise<void> }) {
  const { bind, reset } = useFields({ fallbacks: bot.fallbacks });
  const { value: fallbacks, onChange } = bind("fallbacks");
  const suggested = { harness: bot.harness === "codex" ? "claude" : "codex", model: "" };

  async function save() {
    await api.patch("/api/bots/{botId}", { path: { botId: bot.id }, body: { fallbacks } });
    await reload();
    reset();
    toast(common.saved);
  }

  const add = fallbacks.length < MAX_FALLBACKS && (
    <Button icon={Plus} onClick={() => onChange([...fallbacks, suggested])}>
      {t.add}
    </Button>
  );
  return (
    <Form onSubmit={save} actions={add}>
      <p class="muted">{t.hint(titleOf(bot.harness, bot.model))}</p>
      {fallbacks.map((engine, index) => (
        <Group title={t.nth(index + 1)}>
          <HarnessField
            saved={engine.harness}
            value={engine.harness}
            onChange={(harness) => onChange(fallbacks.with(index, { harness, model: "" }))}
          />
          <ModelFields
            harness={engine.harness}
            model={{ value: engine.model, onChange: (model) => onChange(fallbacks.with(index, { ...engine, model })) }}
          />
          <div class="field cluster">
            {index > 0 && (
              <Button
                small
                icon={ArrowUp}
                onClick={() => onChange(fallbacks.toSpliced(index, 1).toSpliced(index - 1, 0, engine))}
              >
                {t.moveUp}
              </Button>
            )}
            <Button small icon={X} onClick={() => onChange(fallbacks.toSpliced(index, 1))}>
              {t.remove}
            </Button>
          </div>
        </Group>
      ))}
    </Form>
  );
}
