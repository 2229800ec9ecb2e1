import { useState } from "preact/hooks";
import type { HookEvent, HookEventStatus } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Badge, Button, Explanation, Loaded, type Tone } from "../../ui";
import { messageUrl, type Conversation } from "../conversation/conversation";
import { reasons, t } from "./text";

const FIRST_PAGE = 5;

const tones: Record<HookEventStatus, Tone> = {
  waiting: "warning",
  running: "warning",
  delivered: "good",
  failed: "danger",
  refused: "danger",
  cancelled: "neutral",
  ignored: "neutral",
};

export function Events({ conversation, hookId }: { conversation: Conversation; hookId: string }) {
  const [limit, setLimit] = useState(FIRST_PAGE);
  const history = useResource("/api/{kind}/{id}/hooks/{hookId}/events", {
    path: { ...conversation, hookId },
    // One more than is shown tells whether there are older ones.
    query: { limit: limit + 1 },
    changes: ["hooks"],
  });
  return (
    <Loaded from={history}>
      {({ events }) => (
        <>
          <ol class="schedule-runs" aria-label={t.events}>
            {events.slice(0, limit).map((event) => (
              <Event key={event.id} conversation={conversation} event={event} />
            ))}
            {events.length === 0 && <li class="muted">{t.noEvents}</li>}
          </ol>
          {events.length > limit && (
            <Button small variant="quiet" onClick={() => setLimit(limit * 10)}>
              {t.older}
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}

function Event({ conversation, event }: { conversation: Conversation; event: HookEvent }) {
  const { at, type, status = "waiting", reason, reasonMessage, excerpt, messageId } = event;
  return (
    <li class="hook-event">
      <div class="tile-line">
        <span class="truncate">
          <time dateTime={at}>{at && dateAndTime(at)}</time> <span class="muted">{type}</span>
        </span>
        <Badge tone={tones[status]}>{t.statuses[status]}</Badge>
      </div>
      {reason && (
        <p class="muted">
          <Reason code={reason} message={reasonMessage} />
        </p>
      )}
      {messageId && <a href={messageUrl(conversation, messageId)}>{t.openMessage}</a>}
      {excerpt && (
        <details>
          <summary>{t.body}</summary>
          <p class="schedule-action hook-body verbatim" role="region" aria-label={t.body} tabIndex={0}>
            {excerpt}
          </p>
        </details>
      )}
    </li>
  );
}

function Reason({ code, message = "" }: { code: string; message?: string }) {
  const sentence = reasons[code];
  if (!sentence) return <Explanation of={{ code, message }} />;
  // The server's sentence ends with the line of the filter that the event did not meet.
  return <>{code === "HOOK_FILTERED" ? sentence + message.replace(/^.*?: /, "") : sentence}</>;
}
