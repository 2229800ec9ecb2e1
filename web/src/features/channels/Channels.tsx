import "./channels.css";
import { Pencil, Plus, Send, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Channel } from "../../api/schema";
import { useResource } from "../../live/resource";
import {
  Badge,
  Button,
  common,
  confirmDelete,
  Group,
  IconButton,
  Loaded,
  ProblemAlert,
  Row,
  SwitchField,
  toast,
} from "../../ui";
import { t } from "./text";

/** The other services that get notifications. Without a channel, `onEdit` adds one. */
export function Channels({ onEdit }: { onEdit: (channel?: Channel) => void }) {
  // A channel that starts or stops failing also posts or ends a notice.
  const all = useResource("/api/channels", { changes: ["notices"] });
  return (
    <Loaded from={all}>
      {({ channels }) => (
        <Group title={t.title} hint={t.hint}>
          {channels.map((channel) => (
            <ChannelCard key={channel.id} channel={channel} onEdit={() => onEdit(channel)} reload={all.reload} />
          ))}
          <Row icon={Plus} title={t.add} onClick={() => onEdit()} />
        </Group>
      )}
    </Loaded>
  );
}

interface CardProps {
  channel: Channel;
  onEdit: () => void;
  reload: () => Promise<void>;
}

function ChannelCard({ channel: { id, name, service, withText, problem }, onEdit, reload }: CardProps) {
  const [passedTest, setPassedTest] = useState(false);
  const path = { channelId: id };

  const setWithText = (on: boolean) =>
    api.patch("/api/channels/{channelId}", { path, body: { withText: on } }).then(reload);

  async function test() {
    setPassedTest(false);
    const { channel } = await api.post("/api/channels/{channelId}/test", { path });
    await reload();
    setPassedTest(!channel.problem);
    toast(channel.problem ? t.testFailed(name) : t.testPassed(name), !!channel.problem);
  }

  async function remove() {
    if (!(await confirmDelete(t.deleteTitle(name), t.deleteText))) return;
    await api.delete("/api/channels/{channelId}", { path }).finally(() => void reload());
  }

  return (
    <article class="channel stack" aria-label={name}>
      <div class="cluster">
        <strong>{name}</strong>
        {name !== service && <Badge>{service}</Badge>}
        {problem ? <Badge tone="danger">{t.failing}</Badge> : passedTest && <Badge tone="good">{t.works}</Badge>}
      </div>
      <ProblemAlert of={problem && { code: problem.error, message: problem.message }} />
      <SwitchField label={t.withText} value={withText} onChange={setWithText} />
      <div class="cluster channel-buttons">
        <Button small icon={Send} onClick={test}>
          {t.test}
        </Button>
        <IconButton small icon={Pencil} label={common.edit} onClick={onEdit} />
        <IconButton small icon={Trash2} label={common.delete} onClick={remove} />
      </div>
    </article>
  );
}
