import { CheckCheck } from "lucide-preact";
import type { Card } from "../../api/schema";
import { BackButton, Empty, Loaded, Pane } from "../../ui";
import { conversationUrl } from "../conversation/conversation";
import { Signals } from "../signals/Signals";
import { unreadSignals } from "../signals/store";
import { CardView } from "./CardView";
import { openCards } from "./store";
import { askerOf, t } from "./text";

export function Inbox() {
  return (
    <Pane title={t.inbox} lead={<BackButton to="/" phoneOnly />}>
      <Loaded from={openCards}>
        {({ cards }) =>
          cards.length + unreadSignals().length === 0 ? (
            <Empty icon={CheckCheck} title={t.inboxEmpty} text={t.inboxHint} />
          ) : (
            cards.map((card) => <InboxCard key={card.id} card={card} />)
          )
        }
      </Loaded>
      <Signals />
    </Pane>
  );
}

function InboxCard({ card }: { card: Card }) {
  const home = conversationUrl(card.roomId ? { kind: "rooms", id: card.roomId } : { kind: "bots", id: card.botId });
  return (
    <div class="inbox-card stack">
      <CardView card={card} />
      <a class="small" href={home}>
        {card.roomId ? t.toRoom : t.toChat(askerOf(card))}
      </a>
    </div>
  );
}
