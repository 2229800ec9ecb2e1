import { signal } from "@preact/signals";
import { language } from "./i18n";

const DAY = 86_400_000;

/** Counts the device's calendar days, so that two times on one day give one number. */
export function dayNumber(at: string | number): number {
  const date = new Date(at);
  return Date.UTC(date.getFullYear(), date.getMonth(), date.getDate()) / DAY;
}

// A page stays open for days, and "Today" must not stay with it.
const today = signal(dayNumber(Date.now()));
setInterval(() => (today.value = dayNumber(Date.now())), 60_000);

function locale(): string {
  return navigator.languages.find((tag) => tag.startsWith(language.value)) ?? language.value;
}

// Making a formatter costs far more than using one.
const formatters = new Map<string, Intl.DateTimeFormat>();

function format(at: string, options: Intl.DateTimeFormatOptions): string {
  const key = locale() + JSON.stringify(options);
  const formatter = formatters.get(key) ?? new Intl.DateTimeFormat(locale(), options);
  formatters.set(key, formatter);
  return formatter.format(new Date(at));
}

export const deviceZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

export const yearUnlessCurrent = (at: string) =>
  new Date(at).getFullYear() === new Date().getFullYear() ? undefined : "numeric";

export const clockTime = (at: string) => format(at, { timeStyle: "short" });

export const dateAndTime = (at: string) => format(at, { dateStyle: "medium", timeStyle: "short" });

export const shortDate = (at: string) => format(at, { year: yearUnlessCurrent(at), month: "short", day: "numeric" });

/** "Today", "Yesterday" or the date. */
export function dayLabel(at: string): string {
  const offset = dayNumber(at) - today.value;
  if (offset !== 0 && offset !== -1) {
    return format(at, { year: yearUnlessCurrent(at), month: "long", day: "numeric", weekday: "short" });
  }
  const word = new Intl.RelativeTimeFormat(locale(), { numeric: "auto" }).format(offset, "day");
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** The shortest form that places a time: the clock, the weekday or the date. */
export function briefTime(at: string): string {
  const age = today.value - dayNumber(at);
  if (age <= 0) return clockTime(at);
  return age < 7 ? format(at, { weekday: "short" }) : shortDate(at);
}
