import { useEffect } from "preact/hooks";
import { SelectField, type Bound } from "../../ui";
import { harnesses } from "./store";
import { t } from "./text";

interface Props extends Bound {
  /** Stays on offer, also when its agent has been removed. */
  saved: string;
}

export function HarnessField({ saved, ...field }: Props) {
  // No event tells of a CLI that has been installed, or of a hand edit.
  useEffect(() => void harnesses.reload(), []);
  const known = harnesses.data.value?.harnesses;
  const options = (known ?? []).map(({ id, title, installed }) => ({
    value: id,
    label: installed ? title : t.missing(title),
  }));
  if (!known?.some(({ id }) => id === saved)) options.push({ value: saved, label: known ? t.removed(saved) : saved });
  return <SelectField label={t.harness} options={options} {...field} />;
}
