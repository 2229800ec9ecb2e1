import { Plus, Trash2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api } from "../../api/client";
import { Fault } from "../../api/fault";
import { randomKey } from "../../lib/browser";
import { Button, common, Form, Group, ManyField, optionsOf, Row, SelectField, TextField, useFields } from "../../ui";
import type { Preset, Role } from "../schema";
import { t } from "./text";

/** A role that keeps its id while it is renamed. */
type EditedRole = Role & { id: string; name: string };

interface Props {
  /** A new one has no name. */
  preset: Preset;
  taken: string[];
  reload: () => Promise<void>;
  close: () => void;
}

/** What it has no field for, such as a host or a heartbeat, stays as the preset has it. */
export function PresetEditor({ preset, taken, reload, close }: Props) {
  const { name: savedName, mode = "swarm", default_role, creator_role } = preset;
  const { values, bind } = useFields({ name: savedName, mode, default_role, creator_role });
  const [roles, setRoles] = useState<EditedRole[]>(
    Object.entries(preset.roles).map(([name, role]) => ({ ...role, id: name, name })),
  );
  // Closing any earlier would ask whether to discard what has just been saved.
  const [isSaved, setSaved] = useState(false);
  useEffect(() => void (isSaved && close()), [isSaved]);

  const change = (id: string, edit: Partial<EditedRole>) =>
    setRoles(roles.map((role) => (role.id === id ? { ...role, ...edit } : role)));
  const nameOf = (id?: string) => roles.find((role) => role.id === id)?.name.trim() ?? id ?? "";

  async function save() {
    const name = values.name.trim();
    if (!savedName && taken.includes(name)) throw new Fault("NAME", t.nameTaken);
    const byName = Object.fromEntries(
      roles.map((role) => [nameOf(role.id), { ...role, id: undefined, name: undefined }]),
    );
    if (Object.keys(byName).length < roles.length) throw new Fault("NAME", t.sameRoles);
    const body = {
      ...preset,
      name: undefined,
      preset: undefined,
      mode: values.mode,
      roles: byName,
      default_role: nameOf(values.default_role),
      creator_role: nameOf(values.creator_role),
      host: preset.host && { ...preset.host, role: nameOf(preset.host.role) },
    };
    await api.put("/presets/{name}", { path: { name }, body }).then(reload);
    setSaved(true);
  }

  const choices = roles.map(({ id, name }) => ({ value: id, label: name }));
  const verbs = Object.entries(t.verbs).map(([value, label]) => ({ value, label }));
  const needed = [values.default_role, values.creator_role, preset.host?.role];
  return (
    <Form onSubmit={save} onCancel={close}>
      <Group>
        {!savedName && <TextField required verbatim label={common.name} hint={t.nameHint} {...bind("name")} />}
        <SelectField label={t.size} options={optionsOf<string>(t.modes)} {...bind("mode")} />
        <SelectField label={t.creatorRole} options={choices} {...bind("creator_role")} />
        <SelectField label={t.defaultRole} options={choices} {...bind("default_role")} />
      </Group>
      {roles.map(({ id, name, can, description = "" }) => (
        <Group key={id} title={name || t.newRole}>
          <TextField required verbatim label={t.roleName} value={name} onChange={(name) => change(id, { name })} />
          <TextField
            label={t.description}
            value={description}
            onChange={(description) => change(id, { description })}
          />
          <ManyField label={t.can} options={verbs} value={can} onChange={(can) => change(id, { can })} />
          {!needed.includes(id) && (
            <Row
              icon={Trash2}
              title={t.removeRole}
              danger
              onClick={() => setRoles(roles.filter((role) => role.id !== id))}
            />
          )}
        </Group>
      ))}
      <Button icon={Plus} onClick={() => setRoles([...roles, { id: randomKey(), name: "", can: ["send"] }])}>
        {t.newRole}
      </Button>
    </Form>
  );
}
