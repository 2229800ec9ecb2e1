import { api } from "../../api/client";
import type { UpdateBotResponse } from "../../api/schema";
import { goUp } from "../../app/router";
import { Loading } from "../../ui/states";
import { common } from "../../ui/text";
import { toast } from "../../ui/toast";
import { conversationApi } from "../conversation/conversation";
import { detailsUrl } from "../details/DetailsButton";
import type { DetailsProps } from "../details/sections";
import { CharacterSheets } from "../sheets/CharacterSheets";
import { BotForm, type BotFields } from "./BotForm";
import { t } from "./profileText";
import { botById, bots, faceOf } from "./store";

export function EditBot({ conversation }: DetailsProps) {
  const bot = botById(conversation.id);
  if (!bot) return <Loading />;

  async function save(edits: Partial<BotFields>) {
    const touched = Object.keys(edits).length > 0;
    const result = touched ? await api.patch<UpdateBotResponse>(conversationApi(conversation), edits) : undefined;
    await bots.reload();
    toast(result?.applying ? t.applying : common.saved);
    goUp(detailsUrl(conversation));
  }

  return (
    <BotForm
      saved={{ ...bot, avatar: faceOf(bot).src ?? "", permissions: bot.permissions ?? "ask" }}
      onSubmit={save}
      avatarActions={<CharacterSheets botId={bot.id} />}
    />
  );
}
