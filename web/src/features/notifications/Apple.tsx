import { FileKey, KeyRound, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { GetApnsKeysResponse } from "../../api/schema";
import { useResource } from "../../live/resource";
import {
  Badge,
  common,
  confirmDelete,
  FilePicker,
  Form,
  Group,
  IconButton,
  optionsOf,
  ProblemAlert,
  Row,
  SelectField,
  TextField,
  toast,
  useFields,
} from "../../ui";
import { t } from "./text";

/** The key with which the server reaches the iPhone and Mac app. */
export function Apple() {
  const status = useResource("/api/notifications", { changes: ["settings"] });
  const keys = useResource("/api/notifications/apns");
  const [adding, setAdding] = useState(false);
  const [saved, problem] = [keys.data.value, status.data.value?.error ?? keys.fault.value];
  const keyIds = [...new Set(Object.values(saved?.keyIds ?? {}))];

  async function reload() {
    await Promise.all([status.reload(), keys.reload()]);
    setAdding(false);
  }
  async function remove() {
    if (!(await confirmDelete(t.removeKeys, t.removeKeysText))) return;
    await api.delete("/api/notifications/apns");
    await reload();
  }

  const works = status.data.value?.configured;
  return (
    <>
      <Group title={t.appleApp} hint={t.appleHint}>
        <Row title={t.state} href="/settings/features">
          <Badge tone={works ? "good" : "neutral"}>{works ? t.ready : t.off}</Badge>
        </Row>
        {keyIds.length > 0 && (
          <Row icon={KeyRound} title={keyIds.join(", ")} detail={saved?.topic}>
            <IconButton icon={Trash2} label={t.removeKeys} onClick={remove} />
          </Row>
        )}
        {!adding && <Row icon={FileKey} title={t.addKey} onClick={() => setAdding(true)} />}
      </Group>
      <ProblemAlert of={problem} />
      {adding && <KeyForm saved={saved} done={reload} />}
    </>
  );
}

function KeyForm({ saved, done }: { saved?: GetApnsKeysResponse; done: () => Promise<void> }) {
  const { teamId = "", topic = "" } = saved ?? {};
  const { values, bind } = useFields({ teamId, topic, keyId: "", key: "", environment: "" });
  const [fileName, setFileName] = useState("");

  async function read(file: File) {
    bind("key").onChange(await file.text());
    bind("keyId").onChange(/AuthKey_(\w{10})/.exec(file.name)?.[1] ?? values.keyId);
    setFileName(file.name);
  }
  async function save() {
    await api.put("/api/notifications/apns", { body: values });
    await api.patch("/api/settings/{featureId}", { path: { featureId: "notifications" }, body: { enabled: true } });
    await done();
    toast(common.saved);
  }

  const environments = optionsOf({ "": t.both, production: t.production, development: t.development });
  return (
    <Form onSubmit={save} onCancel={done}>
      <Group>
        <FilePicker accept=".p8" onPick={([file]) => file && void read(file)}>
          {(open) => <Row icon={FileKey} title={fileName || t.chooseKey} detail={t.keyHint} onClick={open} />}
        </FilePicker>
      </Group>
      <Group>
        <TextField required label={t.keyId} {...bind("keyId")} />
        <TextField required label={t.teamId} {...bind("teamId")} />
        <TextField required label={t.topic} placeholder="com.example.bellteam" {...bind("topic")} />
        <SelectField label={t.environment} options={environments} {...bind("environment")} />
      </Group>
    </Form>
  );
}
