import { api } from "../../api/client";
import type { GetUsageResponse } from "../../api/schema";
import { useResource } from "../../live/resource";
import { common, Form, Group, Loaded, TextField, toast, useFields } from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { t } from "./text";

export function Allowance({ conversation: { id } }: ConversationProps) {
  const today = useResource("/api/usage", { query: { days: 1 }, changes: ["control", "bots"] });
  return <Loaded from={today}>{(usage) => <AllowanceForm botId={id} usage={usage} />}</Loaded>;
}

function AllowanceForm({ botId, usage }: { botId: string; usage: GetUsageResponse }) {
  const saved = usage.allowances.find((allowance) => allowance.botId === botId)?.dailyTurns ?? 0;
  const used = usage.rows.filter((row) => row.botId === botId).reduce((sum, row) => sum + row.countedTurns, 0);
  const { values, bind } = useFields({ dailyTurns: `${saved}` });
  async function save() {
    const body = { dailyTurns: Number(values.dailyTurns) };
    await api.put("/api/bots/{botId}/allowance", { path: { botId }, body });
    toast(common.saved);
  }
  return (
    <Form onSubmit={save}>
      <Group hint={t.usedToday(used)}>
        <TextField type="number" required label={t.dailyTurns} hint={t.allowanceHint} {...bind("dailyTurns")} />
      </Group>
    </Form>
  );
}
