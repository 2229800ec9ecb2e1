import { useEffect, useState } from "preact/hooks";
import { Button, common } from "../../ui";
import type { Conversation } from "../conversation/conversation";
import { DeliveryMark, DeliveryNote } from "../conversation/Delivery";
import { Message } from "../conversation/Message";
import type { ConversationItem, Timeline } from "../conversation/timeline";
import { useObjectUrls } from "../images/useObjectUrls";
import { hasAny } from "./attachment";
import { draftOf } from "./draft";
import { outboxOf, type Send } from "./outbox";
import { t } from "./text";

/** A send that takes longer than this can be cancelled. */
const SLOW = 2_000;

interface Props<T extends ConversationItem> {
  conversation: Conversation;
  timeline: Timeline<T>;
}

/** The messages that are on their way, each shown until the timeline has it. */
export function Outgoing<T extends ConversationItem>({ conversation, timeline }: Props<T>) {
  const [outbox, draft] = [outboxOf(conversation), draftOf(conversation)];
  const items = timeline.items.value ?? [];

  useEffect(() => {
    outbox.onAnswer = timeline.sync;
    return () => (outbox.onAnswer = undefined);
  }, [outbox, timeline]);
  useEffect(() => draft.dropArrived(items), [items, draft.returned.value]);

  // The server announces a message when it is saved, but answers only once the bot has started.
  const isShown = ({ key }: Send) => items.some(({ idempotencyKey }) => idempotencyKey === key);
  const sends = [...outbox.answered.value, ...outbox.sends.value].filter((send) => !isShown(send));
  return (
    <>
      {sends.map((send) => (
        <Pending key={send.key} send={send} />
      ))}
    </>
  );
}

function Pending({ send }: { send: Send }) {
  const images = useObjectUrls(send.images);
  return (
    <div class="timeline-row">
      <Message
        own
        speaker={common.you}
        text={send.text}
        images={images}
        files={send.files}
        quote={send.quote}
        at={new Date(send.at).toISOString()}
        mark={<DeliveryMark stage="sending" />}
      >
        <Progress send={send} />
      </Message>
    </div>
  );
}

function Progress({ send }: { send: Send }) {
  const outbox = outboxOf(send.conversation);
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), SLOW);
    return () => clearTimeout(timer);
  }, []);

  const place = outbox.sends.value.indexOf(send);
  const waiting = outbox.stalled.value;
  const progress = place === 0 ? outbox.progress.value : 0;
  const uploading = hasAny(send) && progress < 1;
  if (place < 0 || !(waiting || uploading || slow)) return null;
  const cancel = (
    <Button small onClick={() => outbox.takeBack(send)}>
      {t.takeBack}
    </Button>
  );
  const bar = <progress class="upload-progress" value={progress} aria-label={t.uploading} />;
  return <DeliveryNote action={cancel}>{waiting ? t.waiting : uploading ? bar : t.slow}</DeliveryNote>;
}
