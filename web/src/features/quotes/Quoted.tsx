import "./quotes.css";
import { Forward } from "lucide-preact";
import { useContext } from "preact/hooks";
import type { Quote } from "../../api/schema";
import { messageUrl, type Conversation } from "../conversation/conversation";
import { Markdown } from "../markdown/Markdown";
import { withoutScheduleTag } from "../schedules/tag";
import { authorOf, summaryOf, Thread } from "./quote";
import { t } from "./text";

/** Inside a bubble: what the message replies to or forwards, with a link to the original. */
export function Quoted({ quote }: { quote: Quote }) {
  const thread = useContext(Thread);
  const { messageId, botId, roomId } = quote;

  if (quote.forwarded) {
    const source: Conversation = roomId ? { kind: "rooms", id: roomId } : { kind: "bots", id: botId ?? "" };
    return (
      <div class="quote">
        <a class="quote-author" href={messageId && messageUrl(source, messageId)}>
          <Forward size={14} aria-hidden />
          {t.forwarded(authorOf(quote))}
        </a>
        {quote.text && <Markdown text={withoutScheduleTag(quote.text)} typed={quote.sender?.id === "user"} />}
      </div>
    );
  }
  return (
    <a
      class="quote"
      href={thread && messageId ? messageUrl(thread.conversation, messageId) : undefined}
      onClick={(event) => messageId && thread?.show(messageId) && event.preventDefault()}
    >
      <span class="quote-author">{authorOf(quote)}</span>
      <span class="quote-summary">{summaryOf(quote)}</span>
    </a>
  );
}
