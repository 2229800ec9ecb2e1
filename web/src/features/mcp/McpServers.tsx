import "./mcp.css";
import { ChevronDown, Pencil, Plug, Plus, RefreshCw, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { BotMcpServer } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Button, common, confirmDelete, Empty, Group, Loaded, ProblemAlert } from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { commandLine } from "./definition";
import { ServerForm } from "./ServerForm";
import { t } from "./text";

export function McpServers({ conversation: { id: botId } }: ConversationProps) {
  const list = useResource("/api/bots/{botId}/mcp-servers", { path: { botId }, changes: ["bots"] });
  const [editing, setEditing] = useState<{ server?: BotMcpServer; taken: string[] }>();
  const [openName, setOpenName] = useState("");

  function saved(name: string) {
    setOpenName(name);
    setEditing(undefined);
  }

  if (editing) return <ServerForm botId={botId} {...editing} onSaved={saved} onCancel={() => setEditing(undefined)} />;
  return (
    <Loaded from={list}>
      {({ servers }) => {
        const add = (
          <Button small icon={Plus} onClick={() => setEditing({ taken: servers.map(({ name }) => name) })}>
            {t.add}
          </Button>
        );
        if (servers.length === 0) {
          return (
            <Empty icon={Plug} title={t.none} text={t.about}>
              {add}
            </Empty>
          );
        }
        return (
          <>
            <div class="cluster">{add}</div>
            <Group hint={t.about}>
              {servers.map((server) => (
                <div class="mcp-server" key={server.name}>
                  <Summary
                    server={server}
                    open={server.name === openName}
                    onClick={() => setOpenName(server.name === openName ? "" : server.name)}
                  />
                  {server.name === openName && (
                    <Details botId={botId} server={server} onEdit={() => setEditing({ server, taken: [] })} />
                  )}
                </div>
              ))}
            </Group>
          </>
        );
      }}
    </Loaded>
  );
}

function Summary({ server, open, onClick }: { server: BotMcpServer; open: boolean; onClick: () => void }) {
  const { name, status, tools } = server;
  return (
    <button type="button" class="row" aria-expanded={open} onClick={onClick}>
      <span class="row-text">
        <span>{name}</span>
        <span class="mcp-status small" data-status={status}>
          {t[status]}
          {tools.length > 0 && ` · ${t.tools(tools.length)}`}
        </span>
      </span>
      <ChevronDown size={16} class="muted" aria-hidden />
    </button>
  );
}

function Details({ botId, server, onEdit }: { botId: string; server: BotMcpServer; onEdit: () => void }) {
  const path = { botId, name: server.name };

  async function remove() {
    if (await confirmDelete(t.removeTitle(server.name), t.removeText))
      await api.delete("/api/bots/{botId}/mcp-servers/{name}", { path });
  }

  return (
    <div class="mcp-details stack">
      <code class="small">{server.url ?? commandLine(server)}</code>
      {server.problem && <ProblemAlert of={{ code: "MCP_SERVER_FAILED", message: server.problem }} />}
      <div class="cluster">
        <Button
          small
          icon={RefreshCw}
          busy={server.status === "connecting"}
          onClick={() => api.post("/api/bots/{botId}/mcp-servers/{name}/test", { path })}
        >
          {t.test}
        </Button>
        <Button small icon={Pencil} onClick={onEdit}>
          {common.edit}
        </Button>
        <Button small icon={Trash2} onClick={remove}>
          {common.remove}
        </Button>
      </div>
      {server.tools.length > 0 && (
        <ul class="mcp-tools">
          {server.tools.map(({ name, description }) => (
            <li key={name}>
              <code>{name}</code>
              <span class="muted small">{description}</span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
