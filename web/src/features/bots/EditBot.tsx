import { api } from "../../api/client";
import { goUp } from "../../app/router";
import { useResource } from "../../live/resource";
import { common, Loading, saveMerging, toast } from "../../ui";
import { detailsUrl } from "../details/DetailsButton";
import type { ConversationProps } from "../conversation/conversation";
import { CharacterSheets } from "../sheets/CharacterSheets";
import { BotForm, type BotFields } from "./BotForm";
import { t } from "./profileText";
import { botById, bots, faceOf } from "./store";

export function EditBot({ conversation }: ConversationProps) {
  const bot = botById(conversation.id);
  const path = { botId: conversation.id };
  const whole = useResource("/api/bots/{botId}", { path, query: { avatar: "omit" } }).data.value?.bot;
  if (!bot) return <Loading />;

  async function save({ permissions, ...edits }: Partial<BotFields>, base: object) {
    // Only a new bot is offered the default.
    const body = permissions && permissions !== "default" ? { ...edits, permissions } : edits;
    const touched = Object.keys(body).length > 0;
    const send = (overrule: boolean) => api.patch("/api/bots/{botId}", { path, body: { ...body, base, overrule } });
    const result = touched ? await saveMerging(send) : undefined;
    await bots.reload();
    toast(result?.applying ? t.applying : common.saved);
    goUp(detailsUrl(conversation));
  }

  return (
    <BotForm
      saved={{ ...bot, avatar: faceOf(bot).src ?? "", permissions: bot.permissions ?? "ask" }}
      confined={whole?.confined}
      onSubmit={save}
      avatarActions={<CharacterSheets botId={bot.id} />}
    />
  );
}
