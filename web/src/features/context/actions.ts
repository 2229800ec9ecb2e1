import { api } from "../../api/client";
import { confirm, toast } from "../../ui";
import { t } from "./text";

export async function compact(botId: string): Promise<void> {
  const { compacting } = await api.post("/api/bots/{botId}/compact", { path: { botId } });
  if (compacting) toast(t.compactsSoon);
}

export async function beginConversation(botId: string): Promise<void> {
  if (!(await confirm({ title: t.beginTitle, text: t.beginText, action: t.begin }))) return;
  await api.post("/api/bots/{botId}/restart", { path: { botId } });
  toast(t.begun);
}
