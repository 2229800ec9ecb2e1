import "./form.css";
import { useId } from "preact/hooks";
import type { FieldProps } from "./form";

interface ManyProps<T> extends FieldProps<T[]> {
  options: { value: T; label: string }[];
}

/** Any number of a few options, all in view. */
export function ManyField<T>({ label, hint, options, value, onChange }: ManyProps<T>) {
  const id = useId();
  const toggle = (toggled: T) =>
    onChange(options.map((option) => option.value).filter((one) => value.includes(one) !== (one === toggled)));
  return (
    <div class="field" role="group" aria-labelledby={id}>
      <span id={id}>{label}</span>
      <div class="choices many">
        {options.map((option) => (
          <label>
            <input type="checkbox" checked={value.includes(option.value)} onChange={() => toggle(option.value)} />
            {option.label}
          </label>
        ))}
      </div>
      {hint && <p>{hint}</p>}
    </div>
  );
}
