import { useEffect, useRef } from "preact/hooks";
import { Button, common } from "../../ui";
import type { Conversation } from "../conversation/conversation";
import type { ConversationItem } from "../conversation/timeline";
import { DeliveryMark, DeliveryNote } from "../conversation/Delivery";
import { Message } from "../conversation/Message";
import type { Timeline } from "../conversation/timeline";
import { useObjectUrls } from "../images/useObjectUrls";
import { hasAny } from "./attachment";
import { outboxOf, type Send } from "./outbox";
import { t } from "./text";

interface Props<T extends ConversationItem> {
  conversation: Conversation;
  timeline: Timeline<T>;
  author: (item: T) => string;
}

/** The messages that are on their way, each shown until the timeline has it. */
export function Outgoing<T extends ConversationItem>({ conversation, timeline, author }: Props<T>) {
  const outbox = outboxOf(conversation);
  const sends = outbox.sends.value;
  const items = timeline.items.value;

  useEffect(() => {
    outbox.onAnswer = timeline.sync;
    return () => (outbox.onAnswer = undefined);
  }, [outbox, timeline]);

  // The server announces a message when it is saved, but answers only once the bot has started, and the item does
  // not carry our key. So the first send counts as arrived when the owner's words show up after it set out.
  const first = sends[0];
  const setOut = useRef<{ send?: Send; after?: number }>({});
  if (setOut.current.send !== first) setOut.current = { send: first, after: items?.at(-1)?.sequence };
  const { after = -Infinity } = setOut.current;
  const arrived =
    first && items?.some((item) => item.sequence > after && author(item) === "user" && item.message === first.text);

  return (
    <>
      {sends.slice(arrived ? 1 : 0).map((send) => (
        <Pending key={send.key} send={send} />
      ))}
    </>
  );
}

function Pending({ send }: { send: Send }) {
  const outbox = outboxOf(send.conversation);
  const waiting = outbox.stalled.value;
  const progress = send === outbox.sends.value[0] ? outbox.progress.value : 0;
  const uploading = hasAny(send) && progress < 1;
  const images = useObjectUrls(send.images);
  const at = new Date(send.at).toISOString();
  return (
    <div class="timeline-row">
      <Message
        own
        speaker={common.you}
        text={send.text}
        images={images}
        files={send.files}
        at={at}
        mark={<DeliveryMark stage="sending" />}
      >
        {(waiting || uploading) && (
          <DeliveryNote
            action={
              <Button small onClick={() => outbox.takeBack(send)}>
                {t.takeBack}
              </Button>
            }
          >
            {waiting ? t.waiting : <progress class="upload-progress" value={progress} aria-label={t.uploading} />}
          </DeliveryNote>
        )}
      </Message>
    </div>
  );
}
