import { api } from "../../api/client";
import type { ListSettingsResponse, Setting, UpdateSettingRequest } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Button, common, Form, Group, Loaded, ProblemAlert, SwitchField, TextField, toast, useFields } from "../../ui";
import { features, type FeatureText } from "./features";
import { t } from "./text";

export function OptionalFeatures() {
  const all = useResource("/api/settings", { changes: ["settings"] });
  const forms = ({ settings }: ListSettingsResponse) =>
    settings.map((setting) => {
      const text = features[setting.id];
      return text && <Feature key={setting.id} setting={setting} text={text} reload={all.reload} />;
    });
  return <Loaded from={all}>{forms}</Loaded>;
}

function Feature({ setting, text, reload }: { setting: Setting; text: FeatureText; reload: () => Promise<void> }) {
  const switches = useFields({ enabled: setting.enabled });
  const fields = useFields(Object.fromEntries(setting.fields.map(({ key, value }) => [key, value])));
  const secret = setting.fields.find((field) => field.secret);

  async function save(body: UpdateSettingRequest) {
    await api.patch("/api/settings/{featureId}", { path: { featureId: setting.id }, body });
    await reload();
    switches.reset();
    fields.reset();
    toast(common.saved);
  }

  // A secret's box that is left empty keeps what is stored.
  const typed = Object.entries(fields.values).filter(
    ([key, value]) => key in fields.edits && (key !== secret?.key || value),
  );
  const forget = secret?.configured && (
    <Button
      variant="quiet"
      onClick={() => save({ enabled: secret.optional ? undefined : false, values: { [secret.key]: "" } })}
    >
      {t.forget}
    </Button>
  );
  return (
    <Form onSubmit={() => save({ ...switches.edits, values: Object.fromEntries(typed) })} actions={forget}>
      <ProblemAlert of={setting.error} />
      <Group>
        <SwitchField label={text.title} hint={text.hint} {...switches.bind("enabled")} />
        {setting.fields.map(({ key, label, secret, configured }) => (
          <TextField
            key={key}
            label={text.fields[key] ?? label}
            type={secret ? "password" : "text"}
            hint={secret ? t.secretHint : undefined}
            placeholder={secret && configured ? t.secretStored : undefined}
            value={fields.values[key] ?? ""}
            onChange={fields.bind(key).onChange}
          />
        ))}
      </Group>
    </Form>
  );
}
