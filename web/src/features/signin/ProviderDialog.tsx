import { api } from "../../api/client";
import { Fault } from "../../api/fault";
import type { GetSignInSettingsResponse, Provider } from "../../api/schema";
import { Dialog, Form, optionsOf, SelectField, TextField, useFields } from "../../ui";
import { Copyable } from "../guests/Copyable";
import { t } from "./text";

interface Props {
  settings: GetSignInSettingsResponse;
  saved?: Provider;
  reload: () => Promise<void>;
  onClose: () => void;
}

/** The server knows these by their ids. */
const KNOWN = { github: "GitHub", google: "Google" };

export function ProviderDialog({ settings, saved, reload, onClose }: Props) {
  const isTaken = (id: string) => settings.providers.some((provider) => provider.id === id);
  const services = optionsOf<string>({ ...KNOWN, "": t.otherService }).filter(({ value }) => !isTaken(value));
  const { values, bind } = useFields({
    service: saved ? (saved.id in KNOWN ? saved.id : "") : (services[0]?.value ?? ""),
    id: saved?.id ?? "",
    name: saved?.name ?? "",
    issuer: saved?.issuer ?? "",
    clientId: saved?.clientId ?? "",
    clientSecret: "",
  });
  const { service, id, name, issuer, clientId, clientSecret } = values;
  const providerId = service || id.trim().toLowerCase();

  async function save() {
    if (!saved && isTaken(providerId)) throw new Fault("ID", t.idTaken);
    // What was typed for another service, and is now out of view, stays behind.
    const shown = service
      ? { name: saved?.name, issuer: service === "github" ? issuer : saved?.issuer }
      : { name, issuer };
    await api.put("/api/people/providers/{providerId}", {
      path: { providerId },
      body: { ...shown, clientId, clientSecret },
    });
    await reload();
    onClose();
  }

  return (
    <Dialog title={saved?.name ?? t.addProvider} onClose={onClose}>
      <Form onSubmit={save} onCancel={onClose}>
        {!saved && <SelectField label={t.service} options={services} {...bind("service")} />}
        {!saved && !service && <TextField required verbatim label={t.id} hint={t.idHint} {...bind("id")} />}
        <p class="muted">{t.register}</p>
        <Copyable name={t.callback} text={settings.callbackPrefix + providerId} />
        {!service && <TextField label={t.buttonName} {...bind("name")} />}
        {!service && <TextField required type="url" label={t.issuer} {...bind("issuer")} />}
        <TextField required verbatim label={t.clientId} {...bind("clientId")} />
        <TextField
          required
          type="password"
          label={t.clientSecret}
          hint={saved && t.secretAgain}
          {...bind("clientSecret")}
        />
        {service === "github" && (
          <TextField type="url" label={t.enterprise} hint={t.enterpriseHint} {...bind("issuer")} />
        )}
      </Form>
    </Dialog>
  );
}
