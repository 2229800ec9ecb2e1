import "./work.css";
import { useEffect } from "preact/hooks";
import type { Step } from "../../api/schema";
import { useResource } from "../../live/resource";
import { CopyButton, Loaded } from "../../ui";
import { revealHidden } from "../cards/reveal";
import { sizeText } from "../files/Files";
import { Diff } from "./Diff";
import { onWork } from "./store";
import { t } from "./text";

interface Props {
  botId: string;
  /** The CLI's id of the tool call. */
  stepId: string;
  turnId?: string;
}

const useStep = ({ botId, stepId, turnId }: Props) =>
  useResource("/api/bots/{botId}/steps/{stepId}", { path: { botId, stepId }, query: { turnId } });

/** What went into a step, and what came of it. */
export function StepDetail(props: Props) {
  return (
    <div class="step-detail">
      <Loaded from={useStep(props)}>
        {({ step }) => (
          <>
            {step.input && <Printed label={step.kind === "command" ? t.kinds.command : t.input} text={step.input} />}
            {step.inputOmitted && <p class="step-note">{t.inputCut(sizeText(step.inputOmitted))}</p>}
            {step.diff && <Diff diff={step.diff} />}
            {step.diffOmitted && <p class="step-note">{t.diffCut(sizeText(step.diffOmitted))}</p>}
            <Output step={step} />
          </>
        )}
      </Loaded>
    </div>
  );
}

/** How a step went, for a place that shows what it was already, such as its card. Without the step it shows nothing. */
export function StepResult(props: Props) {
  const { data, reload } = useStep(props);
  const step = data.value?.step;
  const hasEnded = !!step?.endedAt;
  useEffect(() => (hasEnded ? undefined : onWork(props.botId, reload)), [hasEnded, reload]);
  if (!step) return null;
  return (
    <div class="step-result">
      {step.status === "done" && !step.output ? <p class="step-note">{t.statuses.done}</p> : <Output step={step} />}
    </div>
  );
}

function Output({ step }: { step: Step }) {
  const { output, outputOmitted, status, exitCode } = step;
  if (output) {
    return (
      <>
        <Printed label={t.output} aside={exitCode === undefined ? undefined : t.exit(exitCode)} text={output} />
        {outputOmitted && <p class="step-note">{t.outputCut(sizeText(outputOmitted))}</p>}
      </>
    );
  }
  if (outputOmitted) return <p class="step-note">{t.binaryOutput(sizeText(outputOmitted))}</p>;
  if (step.diff && status === "done") return null;
  const notes = { running: t.outputLater, unfinished: t.neverEnded, denied: t.statuses.denied };
  const note = status === "done" || status === "failed" ? t.noOutput : notes[status];
  return <p class="step-note">{exitCode === undefined ? note : `${note} (${t.exit(exitCode)})`}</p>;
}

function Printed({ label, aside, text }: { label: string; aside?: string; text: string }) {
  return (
    <div class="step-printed">
      <div>
        <span>{[label, aside].filter(Boolean).join(" · ")}</span>
        <CopyButton text={text} />
      </div>
      <pre tabIndex={0}>{revealHidden(text.trimEnd())}</pre>
    </div>
  );
}

/** Says nothing of a step that has gone well. */
export function Outcome({ step: { status, exitCode } }: { step: Step }) {
  if (status === "running") return <span class="spinner" role="img" aria-label={t.statuses.running} />;
  if (status === "done") return null;
  return (
    <span class="step-outcome" data-status={status}>
      {exitCode ? t.exit(exitCode) : t.statuses[status]}
    </span>
  );
}
