import type { ComponentChildren } from "preact";
import { Avatar, BackButton, PaneHeader, type Face, type Presence } from "../../ui";
import { DetailsButton, showDetails } from "../details/DetailsButton";
import type { Conversation } from "./conversation";

interface Props {
  conversation: Conversation;
  face: Face;
  presence?: Presence;
  /** Beside the name. */
  position?: string;
  /** Below the name. */
  status: string;
  /** Buttons. */
  children?: ComponentChildren;
}

export function ConversationHeader({ conversation, face, presence, position, status, children }: Props) {
  return (
    <PaneHeader>
      <BackButton to="/" phoneOnly />
      {/* A shortcut for pointers. Keyboards have the button at the end. */}
      <div class="conversation-who" onClick={() => showDetails(conversation)}>
        <Avatar face={face} size={38} presence={presence} />
        <div>
          <h2 class="truncate">
            {face.name} {position && <span class="position">{position}</span>}
          </h2>
          <p class="truncate">{status}</p>
        </div>
      </div>
      {children}
      <DetailsButton conversation={conversation} />
    </PaneHeader>
  );
}
