import { Group, ManyField, SelectField, TextField, type useFields } from "../../ui";
import { t } from "./text";
import { frequencies, type TimingFields } from "./timing";
import { mondayFirst, weekdayName } from "./words";

const zones = Intl.supportedValuesOf("timeZone");

export function TimingForm({ values: { frequency }, bind }: ReturnType<typeof useFields<TimingFields>>) {
  const number = (key: "minute" | "intervalDays" | "intervalHours" | "startHour" | "endHour") => (
    <TextField key={key} required type="number" label={t[key]} {...bind(key)} />
  );
  const time = <TextField key="time" required type="time" label={t.time} {...bind("time")} />;
  const days = mondayFirst.map((value) => ({ value, label: weekdayName(value) }));
  const fields = {
    once: <TextField key="at" required type="datetime-local" label={t.at} hint={t.atHint} {...bind("at")} />,
    hourly: number("minute"),
    daily: time,
    weekly: [<ManyField label={t.weekdays} options={days} {...bind("weekdays")} />, time],
    interval_days: [
      <div class="schedule-pair">{[number("intervalDays"), time]}</div>,
      <TextField required type="date" label={t.startDate} {...bind("startDate")} />,
    ],
    interval_hours: (
      <div class="schedule-pair">
        {[number("startHour"), number("endHour"), number("intervalHours"), number("minute")]}
      </div>
    ),
    cron: <TextField key="cron" required label={t.expression} hint={t.expressionHint} {...bind("expression")} />,
  };
  const options = frequencies.map((value) => ({ value, label: t.frequencies[value] }));
  return (
    <Group>
      <SelectField label={t.frequency} options={options} {...bind("frequency")} />
      {fields[frequency]}
      {frequency !== "once" && <TextField required label={t.timezone} suggestions={zones} {...bind("timezone")} />}
    </Group>
  );
}
