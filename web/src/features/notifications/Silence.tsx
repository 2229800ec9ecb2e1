import { api } from "../../api/client";
import type { QuietHours as Hours } from "../../api/schema";
import { useResource } from "../../live/resource";
import { common, Form, Group, Loaded, Row, saveMerging, SwitchField, TextField, toast, useFields } from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { t } from "./text";

const useSilence = () => useResource("/api/notifications/silence");

export function QuietHours() {
  const silence = useSilence();
  return <Loaded from={silence}>{({ quietHours }) => <HoursForm saved={quietHours} reload={silence.reload} />}</Loaded>;
}

function HoursForm({ saved, reload }: { saved: Hours; reload: () => Promise<void> }) {
  const { values, bind, reset } = useFields({
    on: !!saved.from,
    from: saved.from || "22:00",
    until: saved.until || "07:00",
  });
  async function save() {
    const { on, ...hours } = values;
    const body = { ...(on ? hours : {}), base: saved };
    await saveMerging((overrule) => api.put("/api/notifications/quiet-hours", { body: { ...body, overrule } }));
    await reload();
    reset();
    toast(common.saved);
  }
  return (
    <Form onSubmit={save}>
      <Group>
        <SwitchField label={t.quietHours} hint={t.quietHint} {...bind("on")} />
        {values.on && <TextField type="time" required label={t.from} {...bind("from")} />}
        {values.on && <TextField type="time" required label={t.until} {...bind("until")} />}
      </Group>
    </Form>
  );
}

export function Mute({ conversation }: ConversationProps) {
  const silence = useSilence();
  const set = (muted: boolean) =>
    api.put("/api/{kind}/{id}/mute", { path: conversation, body: { muted } }).then(silence.reload);
  return (
    <Loaded from={silence}>
      {({ muted }) => (
        <>
          <Group>
            <SwitchField
              label={t.mute}
              hint={t.muteHint}
              value={muted.includes(`${conversation.kind}/${conversation.id}`)}
              onChange={set}
            />
          </Group>
          <Group>
            <Row title={t.allSettings} href="/settings/notifications" />
          </Group>
        </>
      )}
    </Loaded>
  );
}
