import { CalendarClock, ChevronDown, CircleAlert, Webhook } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Item } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { Avatar, Explanation } from "../../ui";
import { CancelButton } from "../control/buttons";
import { linkedMessageId } from "../conversation/conversation";
import { DeliveryNote } from "../conversation/Delivery";
import { t as words } from "../conversation/text";
import { Files } from "../files/Files";
import { holdsEvents, QuotedEvents } from "../hooks/QuotedEvents";
import { Images } from "../images/Images";
import { Markdown } from "../markdown/Markdown";
import { MessageActions } from "../quotes/MessageActions";
import { withoutScheduleTag } from "../schedules/tag";
import { botById, faceOf } from "./store";
import { t } from "./text";

/** A message between this bot and anyone but the owner: one line, which opens on a tap. */
export function Activity({ item, botName }: { item: Item; botName: string }) {
  const [open, setOpen] = useState(() => linkedMessageId() === item.id);
  const events = holdsEvents(item.quote) ? item.quote : undefined;
  const name = events?.sender?.name ?? [item.peerName || item.peer, item.peerPosition].filter(Boolean).join(" ");
  const peer = botById(item.peer ?? "");
  const icon = events ? Webhook : item.peer === "scheduler" ? CalendarClock : undefined;
  const face = peer ? faceOf(peer) : { name, icon };
  const author = item.direction === "sent" ? botName : name;
  const failed = item.delivery === "failed";
  const reason = item.reason && <Explanation of={{ code: item.reason, message: item.reasonMessage }} />;

  return (
    <div class="activity">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Avatar face={face} size={20} />
        <span class="truncate">{item.direction === "sent" ? t.sentTo(name) : t.receivedFrom(name)}</span>
        {failed && <CircleAlert size={14} class="activity-failed" role="img" aria-label={words.failed} />}
        <ChevronDown size={14} aria-hidden />
      </button>
      {open && (
        <div class="activity-body">
          <time class="muted small" dateTime={item.at}>
            {dateAndTime(item.at)}
          </time>
          <Markdown text={withoutScheduleTag(item.message)} />
          {events && <QuotedEvents quote={events} />}
          <Images urls={item.image_urls ?? []} count={item.image_count ?? Number(item.image)} />
          <Files files={item.files} />
          <MessageActions item={item} speaker={author} text={withoutScheduleTag(item.message)} />
          {failed && <DeliveryNote failed>{reason}</DeliveryNote>}
        </div>
      )}
      {item.delivery === "queued" && (
        <DeliveryNote action={<CancelButton deliveryId={item.id} />}>{reason}</DeliveryNote>
      )}
    </div>
  );
}
