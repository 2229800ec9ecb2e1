import type { Schedule } from "../../api/schema";
import { deviceZone } from "../../lib/time";

const timingKeys = [
  "kind",
  "at",
  "expression",
  "intervalDays",
  "startDate",
  "time",
  "intervalHours",
  "startHour",
  "endHour",
  "minute",
  "timezone",
] as const;

export type Timing = Pick<Schedule, (typeof timingKeys)[number]>;

export const timingIn = (schedule: Schedule) =>
  Object.fromEntries(timingKeys.map((key) => [key, schedule[key]])) as Timing;

/** The server's kinds, and three shapes of cron that have a form of their own. */
export const frequencies = ["once", "hourly", "daily", "weekly", "interval_days", "interval_hours", "cron"] as const;

/** A timing as its form holds it. The fields of other frequencies keep a value, ready for a switch. */
export interface TimingFields {
  frequency: (typeof frequencies)[number];
  /** On the device's clock. */
  at: string;
  time: string;
  minute: string;
  /** 0 is Sunday. */
  weekdays: number[];
  intervalDays: string;
  startDate: string;
  intervalHours: string;
  startHour: string;
  endHour: string;
  expression: string;
  timezone: string;
}

export const clock = (hour: number | string, minute: number | string) =>
  [hour, minute].map((part) => `${part}`.padStart(2, "0")).join(":");

const onDeviceClock = (at: Date) => new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export function fieldsOf(timing?: Timing): TimingFields {
  const inAnHour = new Date(Date.now() + 3_600_000);
  return {
    frequency: timing?.kind ?? "daily",
    at: onDeviceClock(timing?.at ? new Date(timing.at) : inAnHour),
    time: timing?.time ?? "09:00",
    minute: `${timing?.minute ?? 0}`,
    weekdays: [1, 2, 3, 4, 5],
    intervalDays: `${timing?.intervalDays ?? 2}`,
    startDate: timing?.startDate ?? onDeviceClock(new Date()).slice(0, 10),
    intervalHours: `${timing?.intervalHours ?? 3}`,
    startHour: `${timing?.startHour ?? 9}`,
    endHour: `${timing?.endHour ?? 18}`,
    expression: timing?.expression ?? "0 9 * * 1-5",
    timezone: timing?.timezone ?? deviceZone(),
    ...presetOf(timing?.expression ?? ""),
  };
}

function presetOf(expression: string): Partial<TimingFields> {
  const [, minute, hour, days] = /^(\d+) (\d+|\*) \* \* (\*|(?:[0-7](?:-[0-7])?,?)+)$/.exec(expression) ?? [];
  if (!minute || !hour || !days) return {};
  if (hour === "*") return days === "*" ? { frequency: "hourly", minute } : {};
  if (days === "*") return { frequency: "daily", time: clock(hour, minute) };
  const weekdays = new Set<number>();
  for (const term of days.split(",")) {
    const [low = 0, high = low] = term.split("-").map(Number);
    for (let day = low; day <= (high < low ? high + 7 : high); day++) weekdays.add(day % 7);
  }
  return { frequency: "weekly", time: clock(hour, minute), weekdays: [...weekdays].sort() };
}

const whole = (text: string) => (text === "" ? undefined : Number(text));

/** Checks nothing, since the rules are the server's. `saved` keeps the seconds of a time that was not touched. */
export function timingOf(fields: TimingFields, saved?: Timing): Timing {
  const { frequency, time, timezone } = fields;
  const cron = (expression: string): Timing => ({ kind: "cron", expression, timezone });
  const minuteAndHour = time.split(":").map(whole).reverse().join(" ");
  switch (frequency) {
    case "once":
      if (saved?.at && fields.at === fieldsOf(saved).at) return { kind: "once", at: saved.at };
      return { kind: "once", at: new Date(fields.at).toJSON() ?? undefined };
    case "hourly":
      return cron(`${fields.minute} * * * *`);
    case "daily":
      return cron(`${minuteAndHour} * * *`);
    case "weekly":
      return cron(`${minuteAndHour} * * ${fields.weekdays.join(",")}`);
    case "cron":
      return cron(fields.expression);
    case "interval_days":
      return { kind: frequency, intervalDays: whole(fields.intervalDays), startDate: fields.startDate, time, timezone };
    case "interval_hours":
      return {
        kind: frequency,
        intervalHours: whole(fields.intervalHours),
        startHour: whole(fields.startHour),
        endHour: whole(fields.endHour),
        minute: whole(fields.minute),
        timezone,
      };
  }
}
