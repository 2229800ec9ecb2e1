import { Hand } from "lucide-preact";
import { briefTime } from "../../lib/time";
import { Avatar } from "../../ui";
import { conversationUrl, isOpen } from "../conversation/conversation";
import type { Entry } from "./entry";
import { presenceText, t } from "./text";
import { isMentioned, isUnread } from "./unread";

export function EntryRow({ entry }: { entry: Entry }) {
  const { conversation, face, position, presence, preview, at, openCards } = entry;
  const unread = isUnread(entry);
  return (
    <li>
      <a
        class="entry"
        href={conversationUrl(conversation)}
        aria-current={isOpen(conversation) ? "page" : undefined}
        data-unread={unread}
      >
        <Avatar face={face} size={46} presence={presence} />
        <span class="entry-name truncate">
          {face.name} {position && <span class="position">{position}</span>}
        </span>
        {presence && <span class="visually-hidden">{presenceText[presence]}</span>}
        <time dateTime={at}>{at && briefTime(at)}</time>
        <span class="entry-line">
          <span class="truncate">{at ? preview : t.noMessages}</span>
          {!!openCards && (
            <span class="entry-cards" role="img" aria-label={t.openCards(openCards)} title={t.openCards(openCards)}>
              <Hand size={13} aria-hidden />
              {t.needsYou}
            </span>
          )}
          {isMentioned(entry) && <span class="entry-cards">{t.mentioned}</span>}
          {unread && <span class="entry-unread" role="img" aria-label={t.unread} />}
        </span>
      </a>
    </li>
  );
}
