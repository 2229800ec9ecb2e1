import { Copy, Pencil, Trash2 } from "lucide-preact";
import { api } from "../../api/client";
import { closeEditor, useEditor } from "../../app/editor";
import { useResource } from "../../live/resource";
import { BackButton, common, confirmDelete, Group, IconButton, Loaded, Pane, Row } from "../../ui";
import type { Preset } from "../schema";
import { PresetEditor } from "./PresetEditor";
import { t } from "./text";

const summaryOf = ({ mode = "", roles }: Preset) => `${t.modes[mode] ?? mode} · ${Object.keys(roles).join(", ")}`;

/** The shapes of room that the account's agents can cite when they open one. */
export function Presets() {
  const found = useResource("/presets");
  const [edited, edit] = useEditor<Preset>();

  async function remove(name: string) {
    if (await confirmDelete(t.deleteNamed(name), t.deleteText))
      await api.delete("/presets/{name}", { path: { name } }).then(found.reload);
  }

  const list = (builtin: Preset[], mine: Preset[]) => (
    <>
      <p class="muted">{t.aboutPresets}</p>
      {mine.length > 0 && (
        <Group title={t.yours}>
          {mine.map((preset) => (
            <Row key={preset.name} title={preset.name} detail={summaryOf(preset)}>
              <IconButton small icon={Pencil} label={`${common.edit}: ${preset.name}`} onClick={() => edit(preset)} />
              <IconButton
                small
                icon={Trash2}
                label={`${common.delete}: ${preset.name}`}
                onClick={() => remove(preset.name)}
              />
            </Row>
          ))}
        </Group>
      )}
      <Group title={t.builtIn}>
        {builtin.map((preset) => (
          <Row key={preset.name} title={preset.name} detail={summaryOf(preset)}>
            <IconButton
              small
              icon={Copy}
              label={t.copyNamed(preset.name)}
              onClick={() => edit({ ...preset, name: "" })}
            />
          </Row>
        ))}
      </Group>
    </>
  );

  return (
    <Pane title={edited ? edited.name || t.newPreset : t.presets} lead={<BackButton to="/settings" />}>
      <Loaded from={found}>
        {({ builtin, mine }) =>
          edited ? (
            <PresetEditor
              preset={edited}
              taken={mine.map(({ name }) => name)}
              reload={found.reload}
              close={closeEditor}
            />
          ) : (
            list(builtin, mine)
          )
        }
      </Loaded>
    </Pane>
  );
}
