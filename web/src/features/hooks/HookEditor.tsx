import { api } from "../../api/client";
import type { Hook } from "../../api/schema";
import { common, Form, Group, ManyField, SwitchField, TextField, useFields } from "../../ui";
import { botName } from "../bots/store";
import type { Conversation } from "../conversation/conversation";
import { roomById } from "../rooms/store";
import { t as schedules } from "../schedules/text";
import { t } from "./text";

interface EditorProps {
  conversation: Conversation;
  saved?: Hook;
  onDone: (added?: Hook) => Promise<void>;
}

export function HookEditor({ conversation, saved, onDone }: EditorProps) {
  const { values, edits, bind } = useFields({
    name: saved?.name ?? "",
    prompt: saved?.prompt ?? "",
    targets: saved?.targets ?? [],
    signed: saved?.signed ?? false,
    filter: saved?.filter.join("\n") ?? "",
    windowSeconds: `${saved?.windowSeconds ?? 0}`,
    turnsPerHour: `${saved?.turnsPerHour ?? 12}`,
  });

  async function save() {
    const { filter, windowSeconds, turnsPerHour, ...rest } = saved ? edits : values;
    const body = {
      ...rest,
      filter: filter?.split("\n"),
      windowSeconds: numberOf(windowSeconds),
      turnsPerHour: numberOf(turnsPerHour),
    };
    if (saved) {
      await api.patch("/api/{kind}/{id}/hooks/{hookId}", { path: { ...conversation, hookId: saved.id }, body });
      return onDone();
    }
    const { hook } = await api.post("/api/{kind}/{id}/hooks", { path: conversation, body });
    return onDone(hook);
  }

  const members = (roomById(conversation.id)?.memberIds ?? []).map((id) => ({ value: id, label: botName(id) }));
  return (
    <Form onSubmit={save} onCancel={() => onDone()}>
      <Group>
        <TextField required label={common.name} {...bind("name")} />
        <TextField required rows={3} label={t.prompt} hint={t.promptHint} {...bind("prompt")} />
        {conversation.kind === "rooms" && (
          <ManyField label={schedules.targets} hint={schedules.targetsHint} options={members} {...bind("targets")} />
        )}
      </Group>
      <Group>
        <SwitchField label={t.signed} hint={t.signedHint} {...bind("signed")} />
        <TextField
          rows={2}
          label={t.filter}
          hint={t.filterHint}
          placeholder={"action = opened | reopened\nsender.type != Bot"}
          {...bind("filter")}
        />
        <TextField required type="number" label={t.window} hint={t.windowHint} {...bind("windowSeconds")} />
        <TextField required type="number" label={t.rate} hint={t.rateHint} {...bind("turnsPerHour")} />
      </Group>
    </Form>
  );
}

const numberOf = (typed?: string) => (typed === undefined ? undefined : Number(typed));
