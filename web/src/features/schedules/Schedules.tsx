import "./schedules.css";
import { CalendarClock, History as HistoryIcon, Pencil, Play, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Schedule } from "../../api/schema";
import { closeEditor, useEditor } from "../../app/editor";
import { classes } from "../../lib/classes";
import { useResource } from "../../live/resource";
import {
  Badge,
  Button,
  common,
  confirmDelete,
  Empty,
  Explanation,
  IconButton,
  Loaded,
  ProblemAlert,
  Switch,
  toast,
} from "../../ui";
import { botName } from "../bots/store";
import { CancelRunButton } from "../control/buttons";
import type { ConversationProps, SchedulePath } from "../conversation/conversation";
import { Runs } from "./Runs";
import { ScheduleEditor } from "./ScheduleEditor";
import { t } from "./text";
import { describe, dueTime } from "./words";

const SCHEDULE = "/api/{kind}/{id}/schedules/{scheduleId}";

export function Schedules({ conversation }: ConversationProps) {
  const list = useResource("/api/{kind}/{id}/schedules", { path: conversation, changes: ["schedules"] });
  const [editing, edit] = useEditor<{ schedule?: Schedule }>();

  if (editing) {
    const done = () => list.reload().then(() => void closeEditor());
    return <ScheduleEditor conversation={conversation} saved={editing.schedule} onDone={done} />;
  }
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => edit({})}>
      {t.add}
    </Button>
  );
  const fault = list.fault.value;
  if (fault?.code === "SCHEDULE_FILE_INVALID") return <ProblemAlert of={fault} />;
  return (
    <Loaded from={list}>
      {({ schedules }) =>
        schedules.length === 0 ? (
          <Empty icon={CalendarClock} title={t.empty} text={t.emptyHint}>
            {add}
          </Empty>
        ) : (
          <>
            {add}
            {schedules.map((schedule) => (
              <ScheduleCard
                key={schedule.id}
                path={{ ...conversation, scheduleId: schedule.id }}
                schedule={schedule}
                onEdit={() => edit({ schedule })}
                onChanged={list.reload}
              />
            ))}
          </>
        )
      }
    </Loaded>
  );
}

interface CardProps {
  path: SchedulePath;
  schedule: Schedule;
  onEdit: () => void;
  onChanged: () => Promise<void>;
}

function ScheduleCard({ path, schedule, onEdit, onChanged }: CardProps) {
  const [showsHistory, setShowsHistory] = useState(false);
  const { name, prompt, command, targets, enabled, nextRunAt, timezone, running, waiting, failures } = schedule;
  const title = name || describe(schedule);

  const toggle = (on: boolean) => api.patch(SCHEDULE, { path, body: { enabled: on } }).then(onChanged);
  async function run() {
    const { skipped } = await api.post(`${SCHEDULE}/run`, { path });
    toast(skipped ? t.stillRunning : t.started, skipped);
    setShowsHistory(true);
  }
  async function remove() {
    if (await confirmDelete(t.deleteTitle, t.deleteText)) {
      await api.delete(SCHEDULE, { path }).then(onChanged);
    }
  }

  return (
    <article class="tile stack" aria-label={title}>
      <div class="tile-line">
        <div>
          <h3>{title}</h3>
          {name && <p class="small">{describe(schedule)}</p>}
        </div>
        <Switch aria-label={t.enable(title)} value={!!enabled} onChange={toggle} />
      </div>
      <p class={classes("schedule-action verbatim", command && "schedule-command")}>{command ?? prompt}</p>
      {targets && (
        <p class="muted small">
          {t.targets}: {targets.map((id) => botName(id)).join(", ")}
        </p>
      )}
      <div class="cluster">
        {nextRunAt && <span class="muted small">{t.next(dueTime(nextRunAt, timezone))}</span>}
        {!enabled && <span class="muted small">{t.off}</span>}
        {running && <Badge tone="warning">{t.statuses[waiting ? "waiting" : "running"]}</Badge>}
        {failures && <Badge tone="danger">{t.failures(failures)}</Badge>}
      </div>
      {waiting && (
        <div class="tile-line">
          <p class="muted small">
            <Explanation of={{ code: waiting.reason ?? "", message: waiting.reasonMessage }} />
          </p>
          <CancelRunButton {...path} runId={waiting.id} />
        </div>
      )}
      <div class="schedule-buttons">
        <Button small icon={Play} onClick={run}>
          {t.runNow}
        </Button>
        <IconButton
          small
          icon={HistoryIcon}
          label={t.history}
          aria-expanded={showsHistory}
          onClick={() => setShowsHistory(!showsHistory)}
        />
        <IconButton small icon={Pencil} label={common.edit} onClick={onEdit} />
        <IconButton small icon={Trash2} label={common.delete} onClick={remove} />
      </div>
      {showsHistory && <Runs path={path} timezone={timezone} />}
    </article>
  );
}
