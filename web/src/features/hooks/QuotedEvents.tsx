import { useState } from "preact/hooks";
import type { Quote } from "../../api/schema";
import { Markdown } from "../markdown/Markdown";
import { t } from "./title";

export const holdsEvents = (quote?: Quote) => !!quote?.forwarded && !!quote.sender?.id.startsWith("hook_");

/** A webhook's events, below the prompt that they came with. They are long, so they are drawn only when opened. */
export function QuotedEvents({ quote }: { quote: Quote }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="quote quote-events" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="quote-author">{t.sent(quote.sender?.name ?? "")}</summary>
      {open && <Markdown text={quote.text} />}
    </details>
  );
}
