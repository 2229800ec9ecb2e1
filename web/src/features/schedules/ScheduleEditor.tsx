import { useMemo } from "preact/hooks";
import { api } from "../../api/client";
import { Fault } from "../../api/fault";
import type { Schedule } from "../../api/schema";
import { ChoiceField, common, Form, Group, ManyField, optionsOf, saveMerging, TextField, useFields } from "../../ui";
import { botName } from "../bots/store";
import type { Conversation } from "../conversation/conversation";
import { roomById } from "../rooms/store";
import { Preview } from "./Preview";
import { t } from "./text";
import { fieldsOf, timingIn, timingOf } from "./timing";
import { TimingForm } from "./TimingForm";

interface EditorProps {
  conversation: Conversation;
  saved?: Schedule;
  onDone: () => Promise<void>;
}

const isSpent = ({ at, lastRunAt }: Schedule) => !!at && !!lastRunAt && lastRunAt >= at;

/** A key that the schedule lacks is named too, or the save would clear what someone has put there since. */
function baseOf(saved: Schedule) {
  const { name, enabled, prompt = null, command = null, timeoutSeconds = null, targets = [] } = saved;
  return { name, enabled, prompt, command, timeoutSeconds, targets, ...timingIn(saved) };
}

export function ScheduleEditor({ conversation, saved, onDone }: EditorProps) {
  const savedMinutes = Math.ceil((saved?.timeoutSeconds ?? 3600) / 60);
  // The suggested time must not follow the clock, or a second try at saving would be another schedule.
  const when = useFields(useMemo(() => fieldsOf(saved), [saved]));
  const { values, bind } = useFields({
    name: saved?.name ?? "",
    action: saved?.command ? "command" : "prompt",
    prompt: saved?.prompt ?? "",
    command: saved?.command ?? "",
    minutes: `${savedMinutes}`,
    targets: saved?.targets ?? [],
  });
  const timing = saved && Object.keys(when.edits).length === 0 ? timingIn(saved) : timingOf(when.values, saved);
  const lacksDays = when.values.frequency === "weekly" && when.values.weekdays.length === 0;

  async function save() {
    if (lacksDays) throw new Fault("NO_DAYS", t.chooseDays);
    const { name, action, prompt, command, minutes, targets } = values;
    const timeoutSeconds = Number(minutes) === savedMinutes ? saved?.timeoutSeconds : Number(minutes) * 60;
    // Whoever gives a spent schedule a new time wants it to run. One that was switched off stays off.
    const enabled = saved?.enabled !== false || (isSpent(saved) && timing.at !== saved.at);
    const body = {
      name,
      enabled,
      ...timing,
      ...(action === "command" ? { command, timeoutSeconds } : { prompt, targets }),
    };
    if (saved) {
      const path = { ...conversation, scheduleId: saved.id };
      const base = baseOf(saved);
      await saveMerging((overrule) =>
        api.put("/api/{kind}/{id}/schedules/{scheduleId}", { path, body: { ...body, base, overrule } }),
      );
    } else {
      await api.post("/api/{kind}/{id}/schedules", { path: conversation, body });
    }
    await onDone();
  }

  const members = (roomById(conversation.id)?.memberIds ?? []).map((id) => ({
    value: id,
    label: botName(id),
  }));
  const actions = optionsOf({ prompt: t.prompt, command: t.command });
  return (
    <Form onSubmit={save} onCancel={onDone}>
      <Group>
        <TextField label={common.name} {...bind("name")} />
        {conversation.kind === "bots" && <ChoiceField label={t.action} options={actions} {...bind("action")} />}
        {values.action === "command" ? (
          <>
            <TextField required rows={3} label={t.command} hint={t.commandHint} {...bind("command")} />
            <TextField required type="number" label={t.timeLimit} {...bind("minutes")} />
          </>
        ) : (
          <TextField required rows={3} label={t.prompt} hint={t.promptHint} {...bind("prompt")} />
        )}
        {conversation.kind === "rooms" && (
          <ManyField label={t.targets} hint={t.targetsHint} options={members} {...bind("targets")} />
        )}
      </Group>
      <TimingForm {...when} />
      {lacksDays ? <p class="muted small">{t.chooseDays}</p> : <Preview timing={timing} />}
    </Form>
  );
}
