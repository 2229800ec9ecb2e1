import "./work.css";
import { useComputed } from "@preact/signals";
import { ChevronRight } from "lucide-preact";
import type { RefObject } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Work, WorkSummary } from "../../api/schema";
import { lazy } from "../../ui";
import { botName } from "../bots/store";
import { revealHidden } from "../cards/reveal";
import { useUnfolded, WorkContext, type WorkLog } from "./store";
import { t } from "./text";

const Steps = lazy(() => import("./Steps"), "Steps");

/** The turns that go above an item, or without one those at the conversation's end. */
export function WorkRows({ above = "" }: { above?: string }) {
  const log = useContext(WorkContext);
  return log ? <Place key={log.conversation.id} log={log} above={above} /> : null;
}

function Place({ log, above }: { log: WorkLog; above: string }) {
  // Every item has a place, and nearly all stay empty. Those are not drawn again.
  const turns = useComputed(() => log.places.value.get(above)).value;
  return (
    <>
      {turns?.map((turn) => (
        <WorkRow key={turn.id} turn={turn} inRoom={log.conversation.kind === "rooms"} />
      ))}
    </>
  );
}

function WorkRow({ turn, inRoom }: { turn: Work; inRoom: boolean }) {
  const [open, toggle] = useUnfolded(turn.id);
  const row = useRef<HTMLDivElement>(null);
  useTapInView(row, open);
  const { summary, endedAt } = turn;
  return (
    <div class="timeline-row work" ref={row} data-in-room={inRoom}>
      <button type="button" class="work-summary" aria-expanded={open} onClick={toggle}>
        <ChevronRight size={14} aria-hidden />
        <span class="work-words">
          <span>
            {inRoom && <b>{botName(turn.botId)} </b>}
            {countsOf(summary).map((count) => count + t.comma)}
            {summary.failed > 0 && (
              <>
                <span class="work-failed">{t.failed(summary.failed)}</span>
                {t.comma}
              </>
            )}
            <Duration from={turn.startedAt} to={endedAt} />
          </span>
          {!endedAt && !open && summary.current && <code class="truncate">{revealHidden(summary.current)}</code>}
        </span>
        {!endedAt && <span class="spinner" role="img" aria-label={t.statuses.running} />}
      </button>
      {open && <Steps botId={turn.botId} turnId={turn.id} />}
    </div>
  );
}

function countsOf(summary: WorkSummary): string[] {
  const kinds = ["commands", "files", "reads", "tools", "agents"] as const;
  const counts = kinds.filter((kind) => summary[kind] > 0).map((kind) => t[kind](summary[kind]));
  if (summary.denied > 0) counts.push(t.denied(summary.denied));
  return summary.planned > 0 ? [...counts, t.plan(summary.plannedDone, summary.planned)] : counts;
}

function Duration({ from, to }: { from: string; to: string | null }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const ticking = to ? undefined : setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(ticking);
  }, [to]);
  const seconds = Math.max(1, Math.round(((to ? Date.parse(to) : now) - Date.parse(from)) / 1000));
  return (
    <span class="work-time">{t.duration(Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60)}</span>
  );
}

/** A timeline that follows its end would push what was tapped out of the top, as that unfolds. This brings it back. */
function useTapInView(row: RefObject<HTMLElement | null>, open: boolean) {
  const [openAtFirst] = useState(open);
  useEffect(() => {
    const element = row.current;
    const scroller = element?.closest(".timeline");
    if (!open || !element || !scroller) return;
    let tapped = openAtFirst ? null : element.firstElementChild;
    const resizes = new ResizeObserver(() => {
      const hidden = tapped ? scroller.getBoundingClientRect().top - tapped.getBoundingClientRect().top : 0;
      if (hidden > 0) scroller.scrollTop -= hidden;
    });
    resizes.observe(element);
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    element.addEventListener(
      "click",
      ({ target }) => (tapped = (target as Element).closest("[aria-expanded]")),
      options,
    );
    for (const scrolling of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      scroller.addEventListener(scrolling, () => (tapped = null), options);
    }
    return () => {
      resizes.disconnect();
      listening.abort();
    };
  }, [open]);
}
