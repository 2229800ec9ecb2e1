import { KeyRound, MessagesSquare, Plus, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { StoredSecret } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Button, confirmDelete, Group, IconButton, InfoDialog, Loaded, Row } from "../../ui";
import { botById, bots } from "../bots/store";
import { Revoke } from "./Revoke";
import { t } from "./text";

const useGrants = (botId: string) => useResource("/api/bots/{botId}/access", { path: { botId }, changes: ["bots"] });

export function Secrets({ botId }: { botId: string }) {
  const grants = useGrants(botId);
  const [adding, setAdding] = useState(false);
  const route = "/api/bots/{botId}/secrets/{secretId}";
  const revoke = (secretId: string) => api.delete(route, { path: { botId, secretId } }).finally(grants.reload);

  async function add(secretId: string) {
    await api.put(route, { path: { botId, secretId } }).finally(grants.reload);
    setAdding(false);
  }

  async function remove({ id, label }: StoredSecret) {
    if (await confirmDelete(t.deleteSecretTitle(label), t.deleteSecretText))
      await api.delete("/api/secrets/{secretId}", { path: { secretId: id } }).finally(grants.reload);
  }

  return (
    <Loaded from={grants}>
      {({ secrets }) => (
        <>
          <Group title={t.secrets} hint={t.secretsHint}>
            {secrets
              .filter(({ granted }) => granted)
              .map((secret) => (
                <Row key={secret.id} icon={KeyRound} title={secret.label} detail={originOf(secret)}>
                  <Revoke what={secret.label} onClick={() => revoke(secret.id)} />
                </Row>
              ))}
            <Row icon={Plus} title={t.addSecret} onClick={() => setAdding(true)} />
          </Group>
          {adding && (
            <Choices title={t.addSecret} none={t.noSecrets} close={() => setAdding(false)}>
              {secrets
                .filter(({ granted }) => !granted)
                .map((secret) => (
                  <Row key={secret.id} title={secret.label} detail={originOf(secret)}>
                    <IconButton
                      small
                      icon={Trash2}
                      label={t.deleteSecret(secret.label)}
                      onClick={() => remove(secret)}
                    />
                    <Button small onClick={() => add(secret.id)}>
                      {t.add}
                    </Button>
                  </Row>
                ))}
            </Choices>
          )}
        </>
      )}
    </Loaded>
  );
}

function originOf({ toolId, askedBy = "" }: StoredSecret) {
  const asker = botById(askedBy);
  return asker ? `${toolId} · ${t.askedBy(asker.name)}` : toolId;
}

export function Chats({ botId }: { botId: string }) {
  const grants = useGrants(botId);
  const [adding, setAdding] = useState(false);
  const others = bots.data.value?.bots.filter(({ id }) => id !== botId) ?? [];
  const route = "/api/bots/{botId}/chats/{otherId}";
  const revoke = (otherId: string) => api.delete(route, { path: { botId, otherId } }).finally(grants.reload);

  async function add(otherId: string) {
    await api.put(route, { path: { botId, otherId } }).finally(grants.reload);
    setAdding(false);
  }

  return (
    <Loaded from={grants}>
      {({ chats }) => (
        <>
          <Group title={t.chats} hint={t.chatsHint}>
            {others
              .filter(({ id }) => chats.includes(id))
              .map(({ id, name }) => (
                <Row key={id} icon={MessagesSquare} title={name}>
                  <Revoke what={name} onClick={() => revoke(id)} />
                </Row>
              ))}
            <Row icon={Plus} title={t.addChat} onClick={() => setAdding(true)} />
          </Group>
          {adding && (
            <Choices title={t.addChat} none={t.noChats} close={() => setAdding(false)}>
              {others
                .filter(({ id }) => !chats.includes(id))
                .map(({ id, name }) => (
                  <Row key={id} icon={MessagesSquare} title={name} onClick={() => add(id)} />
                ))}
            </Choices>
          )}
        </>
      )}
    </Loaded>
  );
}

interface ChoicesProps {
  title: string;
  /** Shown where there is nothing to choose. */
  none: string;
  close: () => void;
  children: ComponentChildren[];
}

function Choices({ title, none, close, children }: ChoicesProps) {
  return (
    <InfoDialog title={title} onClose={close}>
      {children.length > 0 ? <Group>{children}</Group> : <p class="muted">{none}</p>}
    </InfoDialog>
  );
}
