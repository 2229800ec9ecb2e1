import { RotateCw, Trash2 } from "lucide-preact";
import { api } from "../../api/client";
import { navigate } from "../../app/router";
import { Badge, confirm, confirmDelete, Group, Row, toast } from "../../ui";
import { Profile } from "../details/Profile";
import type { ConversationProps } from "../conversation/conversation";
import { harnessTitle } from "../harnesses/store";
import { t } from "./profileText";
import { botById, bots, faceOf, presenceOf } from "./store";

export function BotProfile({ conversation }: ConversationProps) {
  const bot = botById(conversation.id);
  if (!bot) return null;
  const facts = (["role", "profileText", "personality", "speechStyle"] as const).map((key): [string, string] => [
    t[key],
    bot[key],
  ]);
  const model = [bot.model, bot.reasoningEffort].filter(Boolean).join(" · ");
  return (
    <Profile face={faceOf(bot)} presence={presenceOf(bot)} subtitle={bot.position} facts={facts}>
      <Badge>{harnessTitle(bot.harness)}</Badge>
      {model && <Badge>{model}</Badge>}
      {bot.permissions === "auto" ? <Badge tone="warning">{t.auto}</Badge> : <Badge>{t.ask}</Badge>}
    </Profile>
  );
}

export function BotActions({ conversation }: ConversationProps) {
  const name = botById(conversation.id)?.name;
  if (name === undefined) return null;
  const path = { botId: conversation.id };

  const restart = async () => {
    if (!(await confirm({ title: t.restartTitle(name), text: t.restartText, action: t.restart }))) return;
    await api.post("/api/bots/{botId}/restart", { path });
    toast(t.restarting);
  };

  const remove = async () => {
    if (!(await confirmDelete(t.deleteTitle(name), t.deleteText))) return;
    await api.delete("/api/bots/{botId}", { path });
    navigate("/", { replace: true });
    toast(t.deleted(name));
    await bots.reload();
  };

  return (
    <Group>
      <Row icon={RotateCw} title={t.restart} onClick={restart} />
      <Row icon={Trash2} title={t.delete} danger onClick={remove} />
    </Group>
  );
}
