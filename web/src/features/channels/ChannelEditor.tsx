import "./channels.css";
import { api } from "../../api/client";
import type { Channel } from "../../api/schema";
import { closeEditor } from "../../app/editor";
import { language } from "../../lib/i18n";
import { common, Form, Group, SwitchField, TextField, useFields } from "../../ui";
import { t } from "./text";

const examples = {
  ntfy: "ntfy://ntfy.sh/TOPIC",
  slack: "slack://hook:T000-B000-XXXX@webhook",
  discord: "discord://TOKEN@ID",
  matrix: "matrix://USER:PASSWORD@HOST?rooms=!ROOM:HOST",
  email: "smtp://USER:PASSWORD@HOST:587/?from=ADDRESS&to=ADDRESS",
};

/** Adds a channel, or changes a saved one. The server never gives a URL back, so only a new channel has that field. */
export function ChannelEditor({ saved }: { saved?: Channel }) {
  const { name = "", withText = false, linkBase = location.origin } = saved ?? {};
  const { values, edits, bind } = useFields({ url: "", name, withText, linkBase });

  async function save() {
    if (saved) await api.patch("/api/channels/{channelId}", { path: { channelId: saved.id }, body: edits });
    else await api.post("/api/channels", { body: { ...values, language: language.value } });
    closeEditor();
  }

  return (
    <>
      <Form onSubmit={save} onCancel={closeEditor} submitLabel={saved ? common.save : t.addAction}>
        <Group title={saved?.name ?? t.add}>
          {!saved && <TextField required verbatim label={t.url} hint={t.urlHint} {...bind("url")} />}
          <TextField required={!!saved} label={saved ? common.name : t.optionalName} {...bind("name")} />
          <SwitchField label={t.withText} hint={t.withTextHint} {...bind("withText")} />
          <TextField verbatim label={t.linkBase} hint={t.linkBaseHint} {...bind("linkBase")} />
        </Group>
      </Form>
      {!saved && <Examples />}
    </>
  );
}

function Examples() {
  return (
    <Group title={t.examples} hint={t.examplesHint}>
      {(Object.keys(examples) as (keyof typeof examples)[]).map((service) => (
        <div class="row">
          <span class="row-text">
            <span>{t.services[service].name}</span>
            <code class="channel-example">{examples[service]}</code>
            <span class="muted small">{t.services[service].hint}</span>
          </span>
        </div>
      ))}
    </Group>
  );
}
