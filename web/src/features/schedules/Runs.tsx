import { useState } from "preact/hooks";
import type { ScheduleRun } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Badge, Button, Explanation, Loaded, Terminal, type Tone } from "../../ui";
import type { SchedulePath } from "../conversation/conversation";
import { t } from "./text";
import { dueTime } from "./words";

const FIRST_PAGE = 5;

type Outcome = keyof typeof t.statuses;

const tones: Record<Outcome, Tone> = {
  waiting: "warning",
  late: "warning",
  cancelled: "neutral",
  running: "warning",
  ok: "good",
  failed: "danger",
  missed: "neutral",
  skipped: "neutral",
};

export function Runs({ path, timezone }: { path: SchedulePath; timezone?: string }) {
  const [limit, setLimit] = useState(FIRST_PAGE);
  // One more than is shown tells whether there are older ones.
  const query = { limit: limit + 1 };
  const history = useResource("/api/{kind}/{id}/schedules/{scheduleId}/runs", { path, query, changes: ["schedules"] });
  return (
    <Loaded from={history}>
      {({ runs }) => (
        <>
          <ol class="schedule-runs" aria-label={t.history}>
            {runs.slice(0, limit).map((run) => (
              <Run key={run.id} run={run} timezone={timezone} />
            ))}
            {runs.length === 0 && <li class="muted">{t.noRuns}</li>}
          </ol>
          {runs.length > limit && (
            <Button small variant="quiet" onClick={() => setLimit(limit * 10)}>
              {t.older}
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}

/** A run that somebody has called off has `failed` in the API. These are its reasons. */
const CALLED_OFF = [
  "CANCELLED",
  "STOPPED",
  "SCHEDULE_REMOVED",
  "SCHEDULE_DISABLED",
  "SCHEDULE_RETIMED",
  "SCHEDULE_EDITED",
];

function outcomeOf({ status = "running", reason = "", lateReason }: ScheduleRun): Outcome {
  if (status === "running" && reason) return "waiting";
  if (status === "failed" && CALLED_OFF.includes(reason)) return "cancelled";
  return status === "ok" && lateReason ? "late" : status;
}

function Run({ run, timezone }: { run: ScheduleRun; timezone?: string }) {
  const { dueAt, startedAt, through, manual, reason, reasonMessage, lateReason, output } = run;
  const outcome = outcomeOf(run);
  return (
    <li>
      <div class="tile-line">
        <time dateTime={dueAt}>{dueAt && dueTime(dueAt, timezone)}</time>
        <Badge tone={tones[outcome]}>{t.statuses[outcome]}</Badge>
      </div>
      {manual && <p class="muted">{t.manual}</p>}
      {through && <p class="muted">{t.through(dueTime(through, timezone))}</p>}
      {lateReason && startedAt && (
        <p class="muted">{t.late(dueTime(toMinute(startedAt), timezone), t.delays[lateReason] ?? t.otherDelay)}</p>
      )}
      {reason && (
        <p class="muted">
          <Explanation of={{ code: reason, message: reasonMessage }} />
        </p>
      )}
      {output && (
        <details>
          <summary>{t.output}</summary>
          <Terminal label={t.output} text={output} />
        </details>
      )}
    </li>
  );
}

const toMinute = (at: string) => new Date(new Date(at).setSeconds(0)).toISOString();
