import { Bot } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { BotSummary } from "../../api/schema";
import { ChoiceField, common, Form, Group, TextField, useFields, withoutAvatar } from "../../ui";
import { HarnessField } from "../harnesses/HarnessField";
import { ModelFields } from "../harnesses/ModelFields";
import { AvatarField } from "../images/AvatarField";
import { COLORS } from "./colors";
import { usePermissionsHint } from "./permissionsHint";
import { t } from "./profileText";

export type BotFields = Pick<
  BotSummary,
  | "name"
  | "position"
  | "role"
  | "avatar"
  | "color"
  | "profileText"
  | "personality"
  | "speechStyle"
  | "harness"
  | "model"
  | "reasoningEffort"
> & { permissions: "ask" | "auto" | "default" };

interface Props {
  saved: BotFields;
  onSubmit: (edits: Partial<BotFields>, base: object) => Promise<unknown>;
  submitLabel?: string;
  /** False for a bot with full access to the server. */
  confined?: boolean;
  /** Beside the button that chooses the avatar. */
  avatarActions?: ComponentChildren;
}

export function BotForm({ saved, onSubmit, submitLabel, confined, avatarActions }: Props) {
  const { values, edits, base, bind } = useFields(saved);
  const permissionsHint = usePermissionsHint(values.permissions, confined);
  const face = { name: values.name, color: values.color, icon: values.name.trim() ? undefined : Bot };
  const colors = COLORS.map((value) => ({
    value,
    label: [
      <span class="swatch" data-color={value} title={t[value]} />,
      <span class="visually-hidden">{t[value]}</span>,
    ],
  }));
  const permissions = [
    ...(saved.permissions === "default" ? [{ value: "default" as const, label: t.serverDefault }] : []),
    { value: "ask" as const, label: t.ask },
    { value: "auto" as const, label: t.auto },
  ];

  // One CLI's model means nothing to another.
  function changeHarness(harness: string) {
    bind("harness").onChange(harness);
    bind("model").onChange(harness === saved.harness ? saved.model : "");
    bind("reasoningEffort").onChange(harness === saved.harness ? saved.reasoningEffort : "");
  }

  return (
    <Form onSubmit={() => onSubmit(edits, withoutAvatar(base))} submitLabel={submitLabel}>
      <AvatarField face={face} {...bind("avatar")}>
        {avatarActions}
      </AvatarField>
      <Group>
        <div class="field-pair">
          <TextField label={common.name} required {...bind("name")} />
          <TextField label={t.position} placeholder={t.positionExample} {...bind("position")} />
        </div>
        <TextField label={t.role} hint={t.roleHint} rows={2} {...bind("role")} />
        <ChoiceField label={t.color} options={colors} {...bind("color")} />
      </Group>
      <Group title={t.ai}>
        <HarnessField saved={saved.harness} value={values.harness} onChange={changeHarness} />
        <ModelFields
          key={values.harness}
          harness={values.harness}
          model={bind("model")}
          effort={bind("reasoningEffort")}
        />
        <ChoiceField label={t.permissions} hint={permissionsHint} options={permissions} {...bind("permissions")} />
      </Group>
      <Group title={t.character}>
        <TextField label={t.profileText} rows={2} {...bind("profileText")} />
        <TextField label={t.personality} rows={2} {...bind("personality")} />
        <TextField label={t.speechStyle} rows={2} {...bind("speechStyle")} />
      </Group>
    </Form>
  );
}
