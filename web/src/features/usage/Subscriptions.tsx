import { api } from "../../api/client";
import type { Subscription } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { Button } from "../../ui/Button";
import { Group, Row } from "../../ui/Pane";
import { harnessTitle } from "../harnesses/store";
import { t, windowNames } from "./text";

export function Subscriptions({ subscriptions }: { subscriptions: Subscription[] }) {
  if (subscriptions.length === 0) return null;
  return (
    <Group title={t.subscriptions}>
      {subscriptions.map((subscription) => (
        <Plan key={subscription.harness} {...subscription} />
      ))}
    </Group>
  );
}

function Plan({ harness, windows, limitedUntil, resetUnknown }: Subscription) {
  const name = harnessTitle(harness);
  return (
    <>
      {limitedUntil && (
        <Row danger title={name} detail={(resetUnknown ? t.retried : t.limited)(dateAndTime(limitedUntil))}>
          <Button small onClick={() => api.delete("/api/usage/limits/{harness}", { path: { harness } })}>
            {t.tryNow}
          </Button>
        </Row>
      )}
      {windows.map(({ name: window, usedPercent, resetsAt }) => {
        // A CLI reports only while it works, so a window may have reset since.
        const current = resetsAt && Date.parse(resetsAt) > Date.now() ? resetsAt : undefined;
        const percent = resetsAt && !current ? 0 : Math.round(usedPercent);
        const detail = (
          <>
            <span class="usage-bar" style={{ "--share": Math.min(percent / 100, 1) }} />
            {current && t.resets(dateAndTime(current))}
          </>
        );
        return (
          <Row key={window} title={`${name} · ${windowNames[window] ?? window.replaceAll("_", " ")}`} detail={detail}>
            <span class="usage-figure">{t.used(percent)}</span>
          </Row>
        );
      })}
    </>
  );
}
