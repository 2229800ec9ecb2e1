import { useEffect, useState } from "preact/hooks";
import { api } from "../../api/client";
import { asFault, type Fault } from "../../api/fault";
import { ProblemAlert } from "../../ui";
import { t } from "./text";
import type { Timing } from "./timing";
import { describe, dueTime } from "./words";

const TYPING_PAUSE = 200;

/** What the server makes of a timing. The last answer stays in view until the next has come. */
export function Preview({ timing }: { timing: Timing }) {
  const [shown, setShown] = useState<{ timing: Timing; nextRuns?: string[]; fault?: Fault }>();
  useEffect(() => {
    const outdated = new AbortController();
    const show = (answer: object) => outdated.signal.aborted || setShown({ timing, ...answer });
    const ask = () =>
      void api
        .post("/api/schedules/preview", { body: timing, signal: outdated.signal })
        .then(show, (error) => show({ fault: asFault(error) }));
    const timer = setTimeout(ask, shown ? TYPING_PAUSE : 0);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [JSON.stringify(timing)]);

  if (shown?.fault) return <ProblemAlert tone="warning" of={shown.fault} />;
  return (
    <div class="schedule-preview" aria-live="polite">
      {shown && <strong>{describe(shown.timing)}</strong>}
      <ol aria-label={t.nextRuns}>
        {shown?.nextRuns?.map((at) => (
          <li>{dueTime(at, shown.timing.timezone?.trim() || undefined)}</li>
        ))}
      </ol>
    </div>
  );
}
