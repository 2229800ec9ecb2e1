import { MessageSquarePlus, Shrink } from "lucide-preact";
import type { GetContextResponse } from "../../api/schema";
import { language } from "../../lib/i18n";
import { Group, InfoDialog, Row } from "../../ui";
import { titleOf } from "../usage/limits";
import { beginConversation, compact } from "./actions";
import { t } from "./text";

interface Props {
  botId: string;
  context: GetContextResponse;
  title: string;
  onClose: () => void;
}

export function ContextDialog({ botId, context, title, onClose }: Props) {
  const closeAnd = (act: (botId: string) => Promise<void>) => () => {
    onClose();
    return act(botId);
  };
  return (
    <InfoDialog title={title} onClose={onClose}>
      <p>{context.compacting ? t.compacting : inWords(context)}</p>
      {context.fallback && <p>{t.onFallback(titleOf(context.fallback.harness, context.fallback.model))}</p>}
      <Group hint={t.hint}>
        <Row icon={Shrink} title={t.compact} detail={t.compactDetail} onClick={closeAnd(compact)} />
        <Row icon={MessageSquarePlus} title={t.begin} detail={t.beginDetail} onClick={closeAnd(beginConversation)} />
      </Group>
    </InfoDialog>
  );
}

function inWords({ tokens, limit }: GetContextResponse): string {
  const count = (number: number) => number.toLocaleString(language.value);
  if (!tokens) return t.empty;
  return limit ? t.tokensOf(count(tokens), count(limit)) : t.tokens(count(tokens));
}
