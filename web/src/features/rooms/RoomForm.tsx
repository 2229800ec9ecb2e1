import { Users } from "lucide-preact";
import { useId } from "preact/hooks";
import type { Room } from "../../api/schema";
import {
  ChoiceField,
  common,
  Form,
  Group,
  optionsOf,
  SelectField,
  TextField,
  useFields,
  withoutAvatar,
} from "../../ui";
import { botById, bots } from "../bots/store";
import { AvatarField } from "../images/AvatarField";
import { Chip, toggled } from "./Chip";
import { t } from "./profileText";
import { t as words } from "./text";

/** No representative is "". */
export type RoomFields = Pick<Room, "name" | "purpose" | "avatar" | "memberIds" | "listeners"> & {
  representativeId: string;
  /** A new room is not asked for one. */
  status?: string;
};

interface Props {
  saved: RoomFields;
  onSubmit: (edits: Partial<RoomFields>, base: object) => Promise<unknown>;
  submitLabel?: string;
  /** A stream has no bots to choose. */
  peopleOnly?: boolean;
}

export function RoomForm({ saved, onSubmit, submitLabel, peopleOnly }: Props) {
  const { values, edits, base, bind } = useFields(saved);
  const labelId = useId();
  const team = bots.data.value?.bots.toSorted((a, b) => a.name.localeCompare(b.name)) ?? [];
  // A slip in room.json, or a bot whose own file is broken.
  const strangers = saved.memberIds.filter((id) => !botById(id));
  const representatives = [
    { value: "", label: t.nobody },
    ...values.memberIds.map((id) => ({ value: id, label: botById(id)?.displayName ?? id })),
  ];

  function toggle(id: string) {
    bind("memberIds").onChange(toggled(values.memberIds, id));
    if (id === values.representativeId) bind("representativeId").onChange("");
  }

  return (
    <Form onSubmit={() => onSubmit(edits, withoutAvatar(base))} submitLabel={submitLabel}>
      <AvatarField face={{ name: values.name, icon: Users, color: "brass" }} {...bind("avatar")} />
      <Group>
        <TextField label={common.name} required {...bind("name")} />
        <TextField label={t.purpose} hint={t.purposeHint} rows={2} {...bind("purpose")} />
        {values.status && (
          <SelectField
            label={t.status}
            hint={t.statusHint}
            options={optionsOf<string>(words.statuses)}
            {...bind("status")}
            value={values.status}
          />
        )}
      </Group>
      {!peopleOnly && (
        <Group>
          <div class="field" role="group" aria-labelledby={labelId}>
            <span id={labelId}>{t.members}</span>
            <div class="chips">
              {[...team.map(({ id }) => id), ...strangers].map((id) => (
                <Chip key={id} botId={id} pressed={values.memberIds.includes(id)} onClick={() => toggle(id)} />
              ))}
            </div>
            {team.length === 0 && <p>{t.noBots}</p>}
          </div>
          <SelectField
            label={t.representative}
            hint={t.representativeHint}
            options={representatives}
            {...bind("representativeId")}
          />
          <ChoiceField
            label={t.listeners}
            hint={values.listeners === "wake" ? t.wakeHint : t.catchUpHint}
            options={optionsOf({ "catch-up": t.catchUp, wake: t.wake })}
            {...bind("listeners")}
          />
        </Group>
      )}
    </Form>
  );
}
