import type { Quote } from "../../api/schema";
import { navigate } from "../../app/router";
import { Avatar, Group, Row } from "../../ui";
import { draftOf } from "../composer/draft";
import { conversationUrl, isOpen, type Conversation } from "../conversation/conversation";
import { byLastAction } from "../list/entry";
import { entries } from "../list/sections";
import { t } from "./text";

/** The other conversations. Picking one opens it with the message in its box, where the owner can add a word. */
export function ForwardTargets({ quote }: { quote: Quote }) {
  const targets = byLastAction(entries.value).filter(({ conversation, folded }) => !folded && !isOpen(conversation));
  if (targets.length === 0) return <p class="muted">{t.nobodyElse}</p>;

  function pick(conversation: Conversation) {
    draftOf(conversation).quote.value = quote;
    navigate(conversationUrl(conversation));
  }
  return (
    <Group>
      {targets.map(({ conversation, face, position }) => (
        <Row
          key={conversationUrl(conversation)}
          picture={<Avatar face={face} size={32} />}
          title={face.name}
          detail={position}
          onClick={() => pick(conversation)}
        />
      ))}
    </Group>
  );
}
