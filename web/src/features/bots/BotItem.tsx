import { RotateCw } from "lucide-preact";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { api } from "../../api/client";
import type { Item } from "../../api/schema";
import { Button, common, Explanation } from "../../ui";
import { CardView } from "../cards/CardView";
import { CancelButton } from "../control/buttons";
import { DeliveryMark, DeliveryNote } from "../conversation/Delivery";
import { contentOf, Message } from "../conversation/Message";
import type { RowProps } from "../conversation/Rows";
import { t as words } from "../conversation/text";
import type { Timeline } from "../conversation/timeline";
import { SignInButton } from "../logins/SignInButton";
import { Activity } from "./Activity";
import { errorText } from "./error";
import { t } from "./text";

/** The bot whose conversation this is. */
export const BotContext = createContext<{ id: string; name: string; timeline?: Timeline<Item> }>({ id: "", name: "" });

export function BotItem({ item }: RowProps<Item>) {
  const bot = useContext(BotContext);
  if (item.card) return <CardView card={item.card} />;
  if (item.kind === "peer") return <Activity item={item} botName={bot.name} />;

  const content = contentOf(item);
  if (item.direction !== "outgoing") {
    if (item.reason) content.text = errorText(item);
    const look = item.reason?.startsWith("CONVERSATION_") ? "message-remark" : "message-error";
    return <Message {...content} speaker={bot.name} heading={item.seatId && t.extraSeat} class={item.reason && look} />;
  }
  return (
    <Message
      {...content}
      own
      via={item.via}
      speaker={item.sentBy?.name ?? common.you}
      heading={item.sentBy && t.sentBy(item.sentBy.name)}
      mark={item.delivery && <DeliveryMark stage={item.delivery} />}
    >
      <DeliveryProblem item={item} />
    </Message>
  );
}

/** A turn that fails has a bubble of its own, which says why. */
function isExplainedBelow(failed: Item, items: Item[] = []) {
  const below = items.slice(items.findIndex(({ id }) => id === failed.id) + 1);
  return below.some(({ reason, message }) => reason === failed.reason && message === failed.reasonMessage?.trim());
}

/** Why the owner's message waits or failed. */
function DeliveryProblem({ item }: { item: Item }) {
  const { id, timeline } = useContext(BotContext);
  if (!item.reason || (item.delivery !== "failed" && item.delivery !== "queued")) return null;
  const reason = <Explanation of={{ code: item.reason, message: item.reasonMessage }} />;
  if (item.delivery === "queued") {
    return <DeliveryNote action={<CancelButton deliveryId={item.id} />}>{reason}</DeliveryNote>;
  }
  if (item.resentAs) return <DeliveryNote>{t.resent}</DeliveryNote>;

  async function resend() {
    const path = { botId: id, messageId: item.id };
    try {
      await api.post("/api/bots/{botId}/messages/{messageId}/resend", { path });
    } finally {
      await timeline?.sync();
    }
    const { item: resent } = await api.get("/api/bots/{botId}/messages/{messageId}", { path });
    if (resent) timeline?.accept(resent);
  }

  const action = (
    <>
      <SignInButton reason={item.reason} />
      <Button small icon={RotateCw} onClick={resend}>
        {t.resend}
      </Button>
    </>
  );
  return (
    <DeliveryNote failed action={action}>
      {isExplainedBelow(item, timeline?.items.value) ? words.failed : reason}
    </DeliveryNote>
  );
}
