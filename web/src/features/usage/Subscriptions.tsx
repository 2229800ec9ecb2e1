import { api } from "../../api/client";
import type { Subscription } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { Button, Group, Row } from "../../ui";
import { limitsOf, titleOf } from "./limits";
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

function Plan(plan: Subscription) {
  const { harness, windows } = plan;
  return (
    <>
      {limitsOf(plan).map(({ model, title, detail }) => (
        <Row key={model} danger title={title} detail={detail}>
          <Button small onClick={() => api.delete("/api/usage/limits/{harness}", { path: { harness } })}>
            {t.tryNow}
          </Button>
        </Row>
      ))}
      {windows.map(({ name: window, model, usedPercent, resetsAt }) => {
        // A CLI reports only while it works, so a window may have reset since.
        const current = resetsAt && Date.parse(resetsAt) > Date.now() ? resetsAt : undefined;
        const percent = resetsAt && !current ? 0 : Math.round(usedPercent);
        const detail = (
          <>
            <span class="usage-bar" style={{ "--share": Math.min(percent / 100, 1) }} />
            {current && t.resets(dateAndTime(current))}
          </>
        );
        const title = `${titleOf(harness, model)} · ${windowNames[window] ?? window.replaceAll("_", " ")}`;
        return (
          <Row key={title} title={title} detail={detail}>
            <span class="usage-figure">{t.used(percent)}</span>
          </Row>
        );
      })}
    </>
  );
}
