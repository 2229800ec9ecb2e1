import { Bot, Circle, CircleCheck, CircleDot, FilePen, FileSearch, ListChecks, Terminal, Wrench } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { PlanEntry, Step } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Loaded } from "../../ui";
import { revealHidden } from "../cards/reveal";
import { DiffSize } from "./Diff";
import { Outcome, StepDetail } from "./StepDetail";
import { onWork, useUnfolded } from "./store";
import { t } from "./text";

interface TurnProps {
  botId: string;
  turnId: string;
}

/** A turn's plan and steps. What a step has printed or changed is loaded when it is unfolded. */
export function Steps({ botId, turnId }: TurnProps) {
  const work = useResource("/api/bots/{botId}/work/{turnId}", { path: { botId, turnId }, query: { steps: "brief" } });
  useEffect(() => onWork(botId, work.reload), [work]);
  return (
    <div class="work-steps" role="group" aria-label={t.steps} aria-live="off">
      <Loaded from={work}>
        {({ turn: { steps, summary } }) => {
          const plan = steps.find(({ kind }) => kind === "plan")?.plan;
          return (
            <>
              {plan && <Plan entries={plan} />}
              <StepList {...{ botId, turnId }} steps={steps.filter(({ kind }) => kind !== "plan")} />
              {summary.omitted > 0 && <p class="step-note work-omitted">{t.moreSteps(summary.omitted)}</p>}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

const planIcons = { pending: Circle, in_progress: CircleDot, completed: CircleCheck };

function Plan({ entries }: { entries: PlanEntry[] }) {
  return (
    <ul class="work-plan" aria-label={t.kinds.plan}>
      {entries.map(({ text, status }, index) => {
        const Icon = planIcons[status];
        return (
          <li key={index} data-status={status}>
            <Icon size={15} role="img" aria-label={t.planStatuses[status]} />
            {text}
          </li>
        );
      })}
    </ul>
  );
}

/** The steps whose subagents are not among them, each with those that came of it. */
function StepList({ steps, ...turn }: TurnProps & { steps: Step[] }) {
  const tops = new Map<string, Step[]>();
  const rows: { step: Step; own: Step[] }[] = [];
  for (const step of steps) {
    const inherited = tops.get(step.parentId ?? "");
    const own = inherited ?? [];
    if (inherited) inherited.push(step);
    else rows.push({ step, own });
    tops.set(step.id, own);
  }
  return (
    <ol class="step-list">
      {rows.map(({ step, own }, index) => (
        <li key={index}>
          <StepRow {...turn} step={step} />
          {own.length > 0 && <StepList {...turn} steps={own} />}
        </li>
      ))}
    </ol>
  );
}

const icons = { command: Terminal, edit: FilePen, read: FileSearch, tool: Wrench, agent: Bot, plan: ListChecks };

function StepRow({ step, botId, turnId }: TurnProps & { step: Step }) {
  const [open, toggle] = useUnfolded(`${turnId}/${step.id}`);
  const Icon = icons[step.kind];
  return (
    <>
      <button type="button" class="step" data-kind={step.kind} aria-expanded={open} onClick={toggle}>
        <Icon size={15} role="img" aria-label={t.kinds[step.kind]} />
        <span class="step-title">{revealHidden(step.title)}</span>
        {!!(step.added ?? step.removed) && <DiffSize added={step.added ?? 0} removed={step.removed ?? 0} />}
        <Outcome step={step} />
      </button>
      {open && <StepDetail key={step.status} botId={botId} turnId={turnId} stepId={step.id} />}
    </>
  );
}
