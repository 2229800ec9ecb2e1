import "./usage.css";
import { ChartColumn, ChevronLeft, ChevronRight } from "lucide-preact";
import { useState } from "preact/hooks";
import type { GetUsageResponse, UsageRow } from "../../api/schema";
import { language } from "../../lib/i18n";
import { shortDate } from "../../lib/time";
import { useResource } from "../../live/resource";
import { ChoiceField, Empty, Group, IconButton, Loaded, Row } from "../../ui";
import { botName } from "../bots/store";
import { Subscriptions } from "./Subscriptions";
import { causes, t } from "./text";

interface Measure {
  of: (row: UsageRow) => number;
  format: Intl.NumberFormatOptions;
}

const measures = {
  turns: { of: (row) => row.turns, format: {} },
  tokens: { of: (row) => row.inputTokens + row.cachedInputTokens + row.outputTokens, format: { notation: "compact" } },
  cost: { of: (row) => row.costUsd, format: { style: "currency", currency: "USD" } },
} satisfies Record<string, Measure>;

const show = (value: number, measure: Measure) => value.toLocaleString(language.value, measure.format);

function sumBy(rows: UsageRow[], measure: Measure, keyOf: (row: UsageRow) => string): Map<string, number> {
  const sums = new Map<string, number>();
  for (const row of rows) sums.set(keyOf(row), (sums.get(keyOf(row)) ?? 0) + measure.of(row));
  return sums;
}

export function Usage() {
  const usage = useResource("/api/usage", { changes: ["control"], every: 10_000 });
  const [chosen, choose] = useState<keyof typeof measures>("turns");
  const measure = measures[chosen];
  return (
    <Loaded from={usage}>
      {(data) => (
        <>
          <Subscriptions subscriptions={data.subscriptions} />
          {data.rows.length === 0 ? (
            <Empty icon={ChartColumn} title={t.none} />
          ) : (
            <>
              <Group hint={t.asReported}>
                <ChoiceField
                  label={t.measure}
                  value={chosen}
                  onChange={choose}
                  options={(["turns", "tokens", "cost"] as const).map((value) => ({ value, label: t[value] }))}
                />
                <Days usage={data} measure={measure} name={t[chosen]} />
              </Group>
              <Shares
                title={t.byBot}
                sums={sumBy(data.rows, measure, (row) => row.botId)}
                nameOf={(id) => botName(id, "displayName")}
                measure={measure}
              />
              <Shares
                title={t.byCause}
                sums={sumBy(data.rows, measure, (row) => row.cause ?? "self")}
                nameOf={(cause) => causes[cause] ?? cause}
                measure={measure}
              />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

function Days({ usage, measure, name }: { usage: GetUsageResponse; measure: Measure; name: string }) {
  const { from, to, rows } = usage;
  const sums = sumBy(rows, measure, (row) => row.day);
  const days: string[] = [];
  for (let at = Date.parse(from); at <= Date.parse(to); at += 86_400_000) {
    days.push(new Date(at).toISOString().slice(0, 10));
  }
  const [most, total] = [Math.max(...sums.values()), [...sums.values()].reduce((a, b) => a + b)];
  // Noon without a zone is that day on any device.
  const label = (day: string) => shortDate(`${day}T12:00`);
  const wordsFor = (day: string) => `${label(day)}: ${show(sums.get(day) ?? 0, measure)}`;

  const [picked, setPicked] = useState(days.length - 1);
  const pick = (index: number) => setPicked(Math.min(Math.max(index, 0), days.length - 1));
  // A bar is too thin for a finger, so the whole chart takes the touch, and the finger can slide.
  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    pick(Math.floor(((clientX - left) / width) * days.length));
  }

  return (
    <figure class="usage-chart">
      <figcaption>{t.lastDays(name, show(total, measure))}</figcaption>
      <div class="usage-day">
        <IconButton small icon={ChevronLeft} label={t.dayBefore} onClick={() => pick(picked - 1)} />
        <p role="status">{wordsFor(days[picked] ?? to)}</p>
        <IconButton small icon={ChevronRight} label={t.dayAfter} onClick={() => pick(picked + 1)} />
      </div>
      <div class="usage-days" onPointerDown={point} onPointerMove={point}>
        {days.map((day, index) => (
          <span
            key={day}
            role="img"
            aria-label={wordsFor(day)}
            data-picked={index === picked}
            style={{ "--share": (sums.get(day) ?? 0) / most || 0 }}
          />
        ))}
      </div>
      <div class="usage-axis muted small" aria-hidden>
        <span>{label(from)}</span>
        <span>{label(to)}</span>
      </div>
    </figure>
  );
}

function Shares(props: {
  title: string;
  sums: Map<string, number>;
  nameOf: (key: string) => string;
  measure: Measure;
}) {
  const most = Math.max(...props.sums.values());
  return (
    <Group title={props.title}>
      {[...props.sums]
        .sort(([, a], [, b]) => b - a)
        .map(([key, value]) => (
          <Row
            key={key}
            title={props.nameOf(key)}
            detail={<span class="usage-bar" style={{ "--share": value / most || 0 }} />}
          >
            <span class="usage-figure">{show(value, props.measure)}</span>
          </Row>
        ))}
    </Group>
  );
}
