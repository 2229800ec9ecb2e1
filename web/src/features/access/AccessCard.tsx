import { KeySquare } from "lucide-preact";
import type { Card } from "../../api/schema";
import { botById } from "../bots/store";
import { AllowOrDeny, Outcome } from "../cards/ApprovalCard";
import { CardFrame, type CardProps } from "../cards/CardFrame";
import { revealHidden } from "../cards/reveal";
import { askerOf, t as cards } from "../cards/text";
import { CodeBlock } from "../markdown/CodeBlock";
import { t } from "./cardText";

/** An approval with which a bot asks for a folder, the shared tools or a colleague's chat. */
export function AccessCard({ card, answer }: CardProps) {
  const { folder, sharedTools } = card.wanted ?? {};
  return (
    <CardFrame
      card={card}
      icon={KeySquare}
      title={cards.asks(askerOf(card))}
      subtitle={wishOf(card)}
      buttons={<AllowOrDeny answer={answer} />}
      outcome={<Outcome card={card} />}
    >
      <p class="verbatim">{card.reason}</p>
      {folder && <CodeBlock wrap code={revealHidden(folder.path)} />}
      {card.status === "open" && (
        <p class="muted small">
          {sharedTools && `${t.toolsHint} `}
          {t.lasts}
        </p>
      )}
    </CardFrame>
  );
}

function wishOf({ wanted: { folder, chat } = {} }: Card) {
  if (chat) return t.wantsChat(botById(chat)?.name ?? chat);
  if (folder) return folder.write ? t.wantsToWrite : t.wantsToRead;
  return t.wantsTools;
}
