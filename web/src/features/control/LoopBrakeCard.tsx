import { Play, Repeat, X } from "lucide-preact";
import { Badge, Button } from "../../ui";
import { botName } from "../bots/store";
import { CardFrame, type CardProps } from "../cards/CardFrame";
import { guestNames, isGuest } from "../guests/names";
import { t } from "./text";

export function LoopBrakeCard({ card, answer }: CardProps) {
  const senders = card.detail.split("\n").map((id) => (isGuest(id) ? guestNames.guest : botName(id)));
  const buttons = (
    <>
      <Button variant="primary" icon={Play} onClick={() => answer({ choice: "continue" })}>
        {t.continue}
      </Button>
      <Button icon={X} onClick={() => answer({ choice: "drop" })}>
        {t.drop}
      </Button>
    </>
  );
  const outcome = card.answer === "continue" ? <Badge tone="good">{t.continued}</Badge> : <Badge>{t.dropped}</Badge>;
  return (
    <CardFrame
      card={card}
      icon={Repeat}
      title={t.brake}
      subtitle={senders.join(" · ")}
      buttons={buttons}
      outcome={outcome}
    >
      {card.status === "open" && <p>{t.brakeText}</p>}
    </CardFrame>
  );
}
