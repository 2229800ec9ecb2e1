import "./cards.css";
import { Hand } from "lucide-preact";
import { pathname } from "../../app/router";
import { Badge, Row } from "../../ui";
import { unreadSignals } from "../signals/store";
import { openCards } from "./store";
import { t } from "./text";

/** The way to the inbox, at the top of the list while a card or a mention waits. */
export function InboxLink() {
  const count = (openCards.data.value?.cards.length ?? 0) + unreadSignals().length;
  if (!count) return null;
  return (
    <div class="inbox-link">
      <Row icon={Hand} title={t.inbox} href="/inbox" current={pathname.value === "/inbox"}>
        <Badge tone="warning">{count}</Badge>
      </Row>
    </div>
  );
}
