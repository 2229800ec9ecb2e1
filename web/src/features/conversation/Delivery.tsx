import { Check, CheckCheck, CircleAlert, Clock } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { t } from "./text";

const icons = { sending: Clock, queued: Clock, running: Check, delivered: CheckCheck, failed: CircleAlert };

export type DeliveryStage = keyof typeof icons;

export function DeliveryMark({ stage }: { stage: DeliveryStage }) {
  const Icon = icons[stage];
  return (
    <span class="delivery-mark" data-stage={stage} role="img" aria-label={t[stage]} title={t[stage]}>
      <Icon size={14} aria-hidden />
    </span>
  );
}

/** Below a message: why it waits or failed, and what can be done. */
export function DeliveryNote(props: { failed?: boolean; action?: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class="delivery-note" data-failed={props.failed}>
      <p>{props.children}</p>
      {props.action}
    </div>
  );
}
