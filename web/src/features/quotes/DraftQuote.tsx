import "./quotes.css";
import { X } from "lucide-preact";
import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { IconButton } from "../../ui";
import { draftOf } from "../composer/draft";
import type { Conversation } from "../conversation/conversation";
import { authorOf, summaryOf } from "./quote";
import { t } from "./text";

interface Props {
  conversation: Conversation;
  box: RefObject<HTMLTextAreaElement | null>;
}

/** In the box: what the next message replies to or forwards. */
export function DraftQuote({ conversation, box }: Props) {
  const draft = draftOf(conversation);
  const quote = draft.quote.value;

  // One that was there when the conversation opened must not bring up a phone's keyboard.
  const first = useRef(quote);
  useEffect(() => {
    if (quote && quote !== first.current) box.current?.focus();
  }, [quote]);

  if (!quote) return null;
  const drop = () => {
    draft.quote.value = undefined;
    box.current?.focus();
  };
  return (
    <div class="draft-quote">
      <div class="quote">
        <span class="quote-author">{(quote.forwarded ? t.forwarding : t.replyingTo)(authorOf(quote))}</span>
        <span class="quote-summary">{summaryOf(quote)}</span>
      </div>
      <IconButton small icon={X} label={quote.forwarded ? t.dropForward : t.dropReply} onClick={drop} />
    </div>
  );
}
