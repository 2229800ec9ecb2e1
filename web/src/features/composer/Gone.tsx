import { NotFound } from "../../app/NotFound";
import { CopyButton } from "../../ui";
import type { Conversation } from "../conversation/conversation";
import { draftOf } from "./draft";
import { t } from "./text";

/** Stands in for a deleted conversation, with the words that were in its box or on their way to it. */
export function Gone({ conversation, title }: { conversation: Conversation; title: string }) {
  const unsent = draftOf(conversation).text.value.trim();
  return (
    <NotFound title={title}>
      {unsent && (
        <div class="unsent stack">
          <p class="cluster muted">
            {t.unsent}
            <CopyButton text={unsent} />
          </p>
          <p class="verbatim">{unsent}</p>
        </div>
      )}
    </NotFound>
  );
}
