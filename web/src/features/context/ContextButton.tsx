import "./context.css";
import { useState } from "preact/hooks";
import type { GetContextResponse } from "../../api/schema";
import { texts } from "../../lib/i18n";
import { useResource } from "../../live/resource";
import { Button, lazy } from "../../ui";

const ContextDialog = lazy(() => import("./ContextDialog"), "ContextDialog");

const t = texts({
  en: { title: "Context", full: (percent: number) => `Context: ${percent}% full` },
  ja: { title: "コンテキスト", full: (percent) => `コンテキスト：${percent}%使用` },
});

/** From here on the ring warns: the CLIs soon compact by themselves, at a moment of their own choosing. */
const NEARLY_FULL = 80;

/** Anything at all counts as 1%. */
const percentOf = ({ tokens, limit }: GetContextResponse) =>
  limit ? Math.min(100, Math.ceil((100 * tokens) / limit)) : 0;

/** A ring for the chat's header that shows how full the conversation is, and opens what shortens it. */
export function ContextButton({ botId }: { botId: string }) {
  const context = useResource("/api/bots/{botId}/context", { path: { botId }, changes: ["bots"] }).data.value;
  const [open, setOpen] = useState(false);
  const label = context?.limit ? t.full(percentOf(context)) : t.title;
  return (
    <>
      <Button variant="quiet" class="button-icon" aria-label={label} title={label} onClick={() => setOpen(true)}>
        <Ring context={context} />
      </Button>
      {open && context && <ContextDialog {...{ botId, context }} title={label} onClose={() => setOpen(false)} />}
    </>
  );
}

function Ring({ context }: { context?: GetContextResponse }) {
  if (context?.compacting) return <span class="spinner" />;
  const percent = context ? percentOf(context) : 0;
  return (
    <svg class="context-ring" data-nearly-full={percent >= NEARLY_FULL} viewBox="0 0 28 28" aria-hidden>
      <circle cx={14} cy={14} r={12.5} />
      <circle cx={14} cy={14} r={12.5} pathLength={100} stroke-dasharray={`${percent} 100`} />
      <text x={14} y={14}>
        {Math.min(percent, 99)}%
      </text>
    </svg>
  );
}
