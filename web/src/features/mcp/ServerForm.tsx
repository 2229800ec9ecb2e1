import { api } from "../../api/client";
import { Fault } from "../../api/fault";
import type { BotMcpServer } from "../../api/schema";
import { useResource } from "../../live/resource";
import { ChoiceField, common, Form, Group, optionsOf, TextField, useFields } from "../../ui";
import { commandLine, linesOf, valuesOf } from "./definition";
import { t } from "./text";

interface Props {
  botId: string;
  /** Absent for a new one. */
  server?: BotMcpServer;
  /** The names that a new one cannot have. */
  taken: string[];
  onSaved: (name: string) => void;
  onCancel: () => void;
}

export function ServerForm({ botId, server, taken, onSaved, onCancel }: Props) {
  const kinds = { command: t.command, url: t.url };
  const { values, bind } = useFields({
    name: server?.name ?? "",
    kind: (server?.url ? "url" : "command") satisfies keyof typeof kinds,
    command: commandLine(server ?? {}),
    env: linesOf(server?.env, "="),
    url: server?.url ?? "",
    headers: linesOf(server?.headers, ": "),
    timeoutSeconds: String(server?.timeoutSeconds ?? ""),
  });
  const secrets = useResource("/api/bots/{botId}/access", { path: { botId }, changes: ["bots"] }).data.value?.secrets;
  const references = secrets?.slice(-5).map(({ label }) => `\${secret:${label}}`) ?? [];
  const hint = references.length > 0 ? `${t.valuesHint} ${t.secretsHint(references)}` : t.valuesHint;

  async function save() {
    const name = values.name.trim();
    if (!server && taken.includes(name)) throw new Fault("MCP_SERVER_NAME_TAKEN", t.nameTaken(name));
    const way =
      values.kind === "url"
        ? { url: values.url, headers: valuesOf(values.headers, ":") }
        : { command: values.command, env: valuesOf(values.env, "=") };
    const body = { ...way, timeoutSeconds: Number(values.timeoutSeconds) };
    await api.put("/api/bots/{botId}/mcp-servers/{name}", { path: { botId, name }, body });
    onSaved(name);
  }

  return (
    <Form onSubmit={save} submitLabel={t.save} onCancel={onCancel}>
      <Group title={server?.name}>
        {!server && <TextField label={common.name} placeholder="github" required verbatim {...bind("name")} />}
        <ChoiceField label={t.kind} options={optionsOf<string>(kinds)} {...bind("kind")} />
        {values.kind === "url" ? (
          <>
            <TextField label={t.url} placeholder="https://example.com/mcp" required verbatim {...bind("url")} />
            <TextField
              label={t.headers}
              hint={hint}
              rows={2}
              placeholder="Authorization: Bearer …"
              verbatim
              {...bind("headers")}
            />
          </>
        ) : (
          <>
            <TextField
              label={t.command}
              hint={t.commandHint}
              placeholder="npx -y some-mcp-server"
              required
              verbatim
              {...bind("command")}
            />
            <TextField label={t.env} hint={hint} rows={2} placeholder="API_TOKEN=…" verbatim {...bind("env")} />
          </>
        )}
        <TextField label={t.timeout} hint={t.timeoutHint} type="number" placeholder="60" {...bind("timeoutSeconds")} />
      </Group>
    </Form>
  );
}
