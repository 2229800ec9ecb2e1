import "./message.css";
import type { ComponentChildren } from "preact";
import type { Item, Quote } from "../../api/schema";
import { classes } from "../../lib/classes";
import { clockTime, dateAndTime } from "../../lib/time";
import { Files, type ShownFile } from "../files/Files";
import { Images } from "../images/Images";
import { Markdown } from "../markdown/Markdown";
import { MessageActions } from "../quotes/MessageActions";
import { holdsEvents, QuotedEvents } from "../hooks/QuotedEvents";
import { Quoted } from "../quotes/Quoted";
import { withoutScheduleTag } from "../schedules/tag";
import { t } from "./text";

export function contentOf(item: Item) {
  const { message, at, image_urls, image_count, files, quote } = item;
  return { text: withoutScheduleTag(message), at, images: image_urls, imageCount: image_count, files, quote, item };
}

interface Props {
  /** By the owner, and so on the right. */
  own?: boolean;
  /** For screen readers, which cannot tell the sides apart. */
  speaker: string;
  text: string;
  images?: string[];
  /** How many images there were, where they were not kept. */
  imageCount?: number;
  files?: ShownFile[];
  quote?: Quote;
  /** Once it is stored, it can be replied to and forwarded. */
  item?: Item;
  at?: string;
  /** The client that it came from. This app goes without saying. */
  via?: string;
  /** After the time. */
  mark?: ComponentChildren;
  /** Above the text, inside the bubble. */
  heading?: ComponentChildren;
  class?: string;
  /** Below the bubble. */
  children?: ComponentChildren;
}

export function Message({ own, speaker, text, images = [], imageCount, files, at, mark, heading, ...rest }: Props) {
  const { item, quote } = rest;
  const meta = (at ?? mark) && (
    <span class="message-meta">
      {rest.via && rest.via !== "web" && <span>{t.via(rest.via)}</span>}
      {at && <Time at={at} />}
      {mark}
    </span>
  );
  return (
    <div class={classes("message", own && "message-own", rest.class)}>
      <span class="visually-hidden">{speaker}: </span>
      <Images urls={images} count={imageCount} />
      <Files files={files} />
      <div class="message-line">
        {text || quote ? (
          <div class="bubble">
            {heading && <div class="bubble-heading">{heading}</div>}
            {quote && !holdsEvents(quote) && <Quoted quote={quote} />}
            {text && <Markdown text={text} typed={own} />}
            {quote && holdsEvents(quote) && <QuotedEvents quote={quote} />}
            {meta}
          </div>
        ) : (
          meta
        )}
        {item && <MessageActions item={item} speaker={speaker} text={text || (quote?.text ?? "")} />}
      </div>
      {rest.children}
    </div>
  );
}

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={dateAndTime(at)}>
      {clockTime(at)}
    </time>
  );
}

/** Three dots in a bubble. */
export function Typing({ label }: { label: string }) {
  return (
    <div class="typing bubble" role="img" aria-label={label}>
      <i />
      <i />
      <i />
    </div>
  );
}
