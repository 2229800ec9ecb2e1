import { language } from "../../lib/i18n";
import { deviceZone, yearUnlessCurrent } from "../../lib/time";
import { t } from "./text";
import { clock, fieldsOf, type Timing } from "./timing";

/** 0 is Sunday, as 1 January 2023 was. */
export const weekdayName = (day: number) =>
  new Date(2023, 0, 1 + day).toLocaleDateString(language.value, { weekday: "short" });

export const mondayFirst = [1, 2, 3, 4, 5, 6, 0];

/** A due time, on the clock of its schedule's zone. */
export function dueTime(at: string, timezone?: string): string {
  const date = new Date(at);
  const options: Intl.DateTimeFormatOptions = {
    year: yearUnlessCurrent(at),
    month: "short",
    day: "numeric",
    weekday: "short",
    hour: "2-digit",
    minute: "2-digit",
    second: date.getSeconds() ? "2-digit" : undefined,
    hourCycle: "h23",
  };
  try {
    return date.toLocaleString(language.value, { ...options, timeZone: timezone });
  } catch {
    // The server may know a zone that this browser does not.
    return date.toLocaleString(language.value, { ...options, timeZoneName: "short" });
  }
}

/** A timing in words. It names the zone unless that is the device's. */
export function describe(timing: Timing): string {
  const zone = timing.timezone ?? deviceZone();
  return inWords(timing) + (zone === deviceZone() ? "" : ` (${zone})`);
}

function inWords(timing: Timing): string {
  const fields = fieldsOf(timing);
  switch (fields.frequency) {
    case "once":
      return t.once(dueTime(timing.at ?? fields.at));
    case "hourly":
      return t.hourly(Number(fields.minute));
    case "daily":
      return t.daily(fields.time);
    case "weekly":
      if (fields.weekdays.join() === "1,2,3,4,5") return t.onWeekdays(fields.time);
      return t.weekly(mondayFirst.filter((day) => fields.weekdays.includes(day)).map(weekdayName), fields.time);
    case "interval_days": {
      const from = new Date(`${fields.startDate}T12:00`).toLocaleDateString(language.value, { dateStyle: "medium" });
      return t.everyDays(Number(fields.intervalDays), from, fields.time);
    }
    case "interval_hours": {
      const [start, end] = [clock(fields.startHour, fields.minute), clock(fields.endHour, fields.minute)];
      return start === end ? t.daily(start) : t.everyHours(Number(fields.intervalHours), start, end, end < start);
    }
    case "cron":
      return cronInWords(fields.expression);
  }
}

/** Covers the usual shapes. For any other, the next runs say it better than a sentence would. */
function cronInWords(expression: string): string {
  const everyMinutes = /^\*(?:\/(\d+))? \* \* \* \*$/.exec(expression);
  const step = Number(everyMinutes?.[1] ?? 1);
  if (everyMinutes && 60 % step === 0) return t.everyMinutes(step);
  const [, minute, hour, day] = /^(\d+) (\d+) (\d+|L) \* \*$/i.exec(expression) ?? [];
  if (minute && hour && day) return t.monthly(Number(day) || undefined, clock(hour, minute));
  return t.byCron(expression);
}
