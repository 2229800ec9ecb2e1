import { Fingerprint, Pencil, Plus, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { GetSignInSettingsResponse, Provider } from "../../api/schema";
import { useResource } from "../../live/resource";
import {
  Alert,
  common,
  confirm,
  Form,
  Group,
  IconButton,
  Loaded,
  optionsOf,
  Row,
  SelectField,
  toast,
  useFields,
} from "../../ui";
import { ProviderDialog } from "./ProviderDialog";
import { t } from "./text";

interface Props {
  settings: GetSignInSettingsResponse;
  reload: () => Promise<void>;
}

/** How people get in at the public door. */
export function SignInSettings() {
  const found = useResource("/api/people/settings", { changes: ["keys"] });
  return (
    <Loaded from={found}>
      {(settings) => (
        <>
          <p class="muted">{t.about}</p>
          <Providers settings={settings} reload={found.reload} />
          <SignUp settings={settings} reload={found.reload} />
        </>
      )}
    </Loaded>
  );
}

function Providers({ settings, reload }: Props) {
  const [editing, setEditing] = useState<Provider | "new">();

  async function remove({ id, name }: Provider) {
    if (await confirm({ title: t.removeNamed(name), text: t.removeText, action: common.remove, danger: true }))
      await api.delete("/api/people/providers/{providerId}", { path: { providerId: id } }).then(reload);
  }

  return (
    <Group title={t.providers} hint={t.providersHint}>
      {settings.providers.map((provider) => (
        <Row key={provider.id} icon={Fingerprint} title={provider.name} detail={provider.issuer}>
          <IconButton small icon={Pencil} label={t.editNamed(provider.name)} onClick={() => setEditing(provider)} />
          <IconButton small icon={X} label={t.removeNamed(provider.name)} onClick={() => remove(provider)} />
        </Row>
      ))}
      <Row icon={Plus} title={t.addProvider} onClick={() => setEditing("new")} />
      {editing && (
        <ProviderDialog
          {...{ settings, reload }}
          saved={editing === "new" ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Group>
  );
}

function SignUp({ settings, reload }: Props) {
  const { values, bind, reset } = useFields({ signUp: settings.signUp });

  async function save() {
    await api.patch("/api/people/settings", { body: values });
    await reload();
    reset();
    toast(common.saved);
  }

  return (
    <Form onSubmit={save}>
      <Group>
        <SelectField label={t.signUp} options={optionsOf<string>(t.signUps)} {...bind("signUp")} />
      </Group>
      {values.signUp !== "invited" && <Alert tone="warning">{t.openWarning}</Alert>}
    </Form>
  );
}
