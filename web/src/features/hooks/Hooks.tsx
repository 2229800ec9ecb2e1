import "../schedules/schedules.css";
import "./hooks.css";
import { History as HistoryIcon, Link, Pencil, Play, Plus, RefreshCw, Trash2, Webhook } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Hook } from "../../api/schema";
import { closeEditor, useEditor } from "../../app/editor";
import { useResource } from "../../live/resource";
import {
  Alert,
  Badge,
  Button,
  common,
  confirm,
  confirmDelete,
  Empty,
  IconButton,
  Loaded,
  Sentence,
  Switch,
} from "../../ui";
import type { Conversation, ConversationProps } from "../conversation/conversation";
import { Copyable } from "../guests/Copyable";
import { Events } from "./Events";
import { HookEditor } from "./HookEditor";
import { t } from "./text";

const HOOK = "/api/{kind}/{id}/hooks/{hookId}";

export function Hooks({ conversation }: ConversationProps) {
  const list = useResource("/api/{kind}/{id}/hooks", { path: conversation, changes: ["hooks"] });
  const [editing, edit] = useEditor<{ hook?: Hook }>();
  const [addedId, setAddedId] = useState<string>();

  if (editing) {
    async function done(added?: Hook) {
      setAddedId(added?.id);
      await list.reload();
      void closeEditor();
    }
    return <HookEditor conversation={conversation} saved={editing.hook} onDone={done} />;
  }
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => edit({})}>
      {t.add}
    </Button>
  );
  return (
    <Loaded from={list}>
      {({ hooks }) =>
        hooks.length === 0 ? (
          <Empty icon={Webhook} title={t.empty} text={t.emptyHint}>
            {add}
          </Empty>
        ) : (
          <>
            {add}
            {hooks.some((hook) => hook.localOnly) && (
              <Alert tone="warning">
                <Sentence text={t.localOnly} />
              </Alert>
            )}
            {hooks.map((hook) => (
              <HookCard
                key={hook.id}
                conversation={conversation}
                hook={hook}
                isNew={hook.id === addedId}
                onEdit={() => edit({ hook })}
                onChanged={list.reload}
              />
            ))}
          </>
        )
      }
    </Loaded>
  );
}

interface CardProps {
  conversation: Conversation;
  hook: Hook;
  /** It has just been made, so its URL is wanted next. */
  isNew: boolean;
  onEdit: () => void;
  onChanged: () => Promise<void>;
}

function HookCard({ conversation, hook, isNew, onEdit, onChanged }: CardProps) {
  const [showsSecrets, setShowsSecrets] = useState(isNew);
  const [showsEvents, setShowsEvents] = useState(false);
  const { name, prompt, filter, enabled, waiting, url, signingSecret } = hook;
  const path = { ...conversation, hookId: hook.id };

  const toggle = (on: boolean) => api.patch(HOOK, { path, body: { enabled: on } }).then(onChanged);
  async function test() {
    await api.post(`${HOOK}/test`, { path, body: {} });
    setShowsEvents(true);
  }
  async function replace() {
    if (await confirm({ title: t.replace, text: t.replaceText, action: t.replaceAction, danger: true })) {
      await api.post(`${HOOK}/secret`, { path }).then(onChanged);
    }
  }
  async function remove() {
    if (await confirmDelete(t.deleteTitle, t.deleteText)) await api.delete(HOOK, { path }).then(onChanged);
  }

  return (
    <article class="tile stack" aria-label={name}>
      <div class="tile-line">
        <h3>{name}</h3>
        <Switch aria-label={t.enable(name)} value={!!enabled} onChange={toggle} />
      </div>
      <p class="schedule-action verbatim">{prompt}</p>
      {filter.length > 0 && <p class="muted small schedule-command verbatim">{filter.join("\n")}</p>}
      {(!enabled || waiting > 0) && (
        <div class="cluster">
          {!enabled && <span class="muted small">{t.off}</span>}
          {waiting > 0 && <Badge tone="warning">{t.waiting(waiting)}</Badge>}
        </div>
      )}
      <div class="schedule-buttons">
        <Button small icon={Play} onClick={test}>
          {t.test}
        </Button>
        <IconButton
          small
          icon={Link}
          label={t.show}
          aria-expanded={showsSecrets}
          onClick={() => setShowsSecrets(!showsSecrets)}
        />
        <IconButton
          small
          icon={HistoryIcon}
          label={t.events}
          aria-expanded={showsEvents}
          onClick={() => setShowsEvents(!showsEvents)}
        />
        <IconButton small icon={Pencil} label={common.edit} onClick={onEdit} />
        <IconButton small icon={Trash2} label={common.delete} onClick={remove} />
      </div>
      {showsSecrets && (
        <>
          <Copyable name={t.url} text={url} />
          {signingSecret && <Copyable name={t.signingSecret} text={signingSecret} />}
          <Button small icon={RefreshCw} onClick={replace}>
            {t.replace}
          </Button>
        </>
      )}
      {showsEvents && <Events conversation={conversation} hookId={hook.id} />}
    </article>
  );
}
