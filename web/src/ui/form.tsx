import "./form.css";
import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { asFault, type Fault } from "../api/fault";
import { Button } from "./Button";
import { FormProblem } from "./FormProblem";
import { common } from "./text";
import { toastIfFails } from "./toast";

/** The values of a form, over those that it started from. */
export function useFields<T extends object>(saved: T) {
  const [edits, setEdits] = useState<Partial<T>>({});
  const values = { ...saved, ...edits };
  // A field follows what is saved until it is touched.
  const read = useRef(saved);
  const base = Object.fromEntries(Object.keys(edits).map((key) => [key, read.current[key as keyof T]])) as Partial<T>;
  read.current = { ...saved, ...base };
  return {
    values,
    /** Only what the owner touched, so that a PATCH undoes nothing that was changed elsewhere meanwhile. */
    edits,
    /** What each touched field held before, for the server to merge by: see `saveMerging`. */
    base,
    reset: () => setEdits({}),
    /** The props of one field: <TextField {...bind("name")} />. */
    bind: <K extends keyof T>(key: K) => ({
      "data-field": key,
      value: values[key],
      onChange: (value: T[K]) => setEdits((before) => ({ ...before, [key]: value })),
    }),
  };
}

interface FormProps {
  /** A rejection is shown beside the button, and what was typed stays. */
  onSubmit: () => Promise<unknown>;
  submitLabel?: string;
  /** Before the submit button. */
  actions?: ComponentChildren;
  /** Adds a Cancel button. */
  onCancel?: () => unknown;
  children: ComponentChildren;
}

export function Form({ onSubmit, submitLabel, actions, onCancel, children }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [fault, setFault] = useState<Fault>();

  function submit(event: Event) {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setFault(undefined);
    void onSubmit()
      .catch((error) => setFault(asFault(error)))
      .finally(() => setBusy(false));
  }

  return (
    <form class="stack" onSubmit={submit}>
      {children}
      <div class="form-footer">
        <FormProblem fault={fault} />
        <div class="cluster">
          {actions}
          {onCancel && <Button onClick={onCancel}>{common.cancel}</Button>}
          <Button type="submit" variant="primary" busy={busy}>
            {submitLabel ?? common.save}
          </Button>
        </div>
      </div>
    </form>
  );
}

export interface Bound<T = string> {
  value: T;
  onChange: (value: T) => unknown;
}

export interface FieldProps<T> extends Bound<T> {
  label: string;
  hint?: string;
}

type Control = { id: string; "aria-describedby"?: string };

/** A label and a hint around any control. */
export function Field(props: { label: string; hint?: string; children: (control: Control) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      {props.children({ id, "aria-describedby": props.hint && `${id}-hint` })}
      {props.hint && <p id={`${id}-hint`}>{props.hint}</p>}
    </div>
  );
}

interface TextFieldProps extends FieldProps<string> {
  /** Makes it a box of at least so many lines. */
  rows?: number;
  type?: "text" | "url" | "password" | "number" | "date" | "time" | "datetime-local";
  placeholder?: string;
  required?: boolean;
  /** Values to offer while typing. */
  suggestions?: string[];
}

export function TextField({ label, hint, rows, type, suggestions, onChange, ...rest }: TextFieldProps) {
  // Preact types each kind of input apart, and takes no union of them.
  const inputType = type as "text";
  const onInput = (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value);
  return (
    <Field label={label} hint={hint}>
      {(control) =>
        rows ? (
          <textarea {...control} {...rest} class="input" rows={rows} style={{ "--rows": rows }} onInput={onInput} />
        ) : (
          <>
            <input
              {...control}
              {...rest}
              class="input"
              type={inputType}
              list={suggestions && `${control.id}-list`}
              autocomplete="off"
              onInput={onInput}
            />
            {suggestions && (
              <datalist id={`${control.id}-list`}>
                {suggestions.map((value) => (
                  <option value={value} />
                ))}
              </datalist>
            )}
          </>
        )
      }
    </Field>
  );
}

interface OptionsProps<T> extends FieldProps<T> {
  options: { value: T; label: ComponentChildren }[];
}

/** The options of a table from values to their labels. */
export const optionsOf = <T extends string>(labels: Record<T, ComponentChildren>) =>
  (Object.keys(labels) as T[]).map((value) => ({ value, label: labels[value] }));

export function SelectField<T extends string>({ label, hint, value, onChange, options }: OptionsProps<T>) {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <select {...control} class="input" value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
          {options.map((option) => (
            <option value={option.value}>{option.label}</option>
          ))}
        </select>
      )}
    </Field>
  );
}

/** One of a few options, all in view. */
export function ChoiceField<T extends string>({ label, hint, value, onChange, options }: OptionsProps<T>) {
  const id = useId();
  return (
    <div class="field" role="radiogroup" aria-labelledby={id} aria-describedby={hint && `${id}-hint`}>
      <span id={id}>{label}</span>
      <div class="choices">
        {options.map((option) => (
          <label>
            <input type="radio" name={id} checked={option.value === value} onChange={() => onChange(option.value)} />
            {option.label}
          </label>
        ))}
      </div>
      {hint && <p id={`${id}-hint`}>{hint}</p>}
    </div>
  );
}

/** If `onChange` saves at once and fails, that is shown as a toast. */
export function SwitchField({ label, hint, value, onChange }: FieldProps<boolean>) {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          class="switch"
          type="checkbox"
          role="switch"
          checked={value}
          onChange={(event) => toastIfFails(onChange(event.currentTarget.checked))}
        />
      )}
    </Field>
  );
}
