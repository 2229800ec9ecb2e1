import { api } from "../../api/client";
import { navigate } from "../../app/router";
import { address } from "../../lib/address";
import { BackButton, ChoiceField, common, Form, Group, optionsOf, Pane, TextField, useFields } from "../../ui";
import { usePermissionsHint } from "../bots/permissionsHint";
import { t as profile } from "../bots/profileText";
import { bots, suggestedHarness } from "../bots/store";
import { HarnessField } from "../harnesses/HarnessField";
import { t } from "./text";

interface Fields {
  url: string;
  name: string;
  harness: string;
  permissions: "ask" | "auto";
}

export function CloneBot() {
  const harness = suggestedHarness();
  const { values, bind } = useFields<Fields>({ url: "", name: "", harness, permissions: "ask" });
  const permissionsHint = usePermissionsHint(values.permissions);

  async function clone() {
    const { bot } = await api.post("/api/clones", { body: values });
    await bots.reload();
    navigate(address`/bots/${bot?.id ?? ""}`, { replace: true });
  }

  return (
    <Pane title={t.cloneTitle} lead={<BackButton to="/new/bot" />}>
      <Form onSubmit={clone} submitLabel={t.clone}>
        <Group hint={t.cloneHint}>
          <TextField
            label={t.url}
            hint={t.cloneUrlHint}
            placeholder="https://example.com/you/bot.git"
            required
            {...bind("url")}
          />
          <TextField label={common.name} placeholder={t.nameExample} {...bind("name")} />
          <HarnessField saved={harness} {...bind("harness")} />
          <ChoiceField
            label={profile.permissions}
            hint={permissionsHint}
            options={optionsOf({ ask: profile.ask, auto: profile.auto })}
            {...bind("permissions")}
          />
        </Group>
      </Form>
    </Pane>
  );
}
