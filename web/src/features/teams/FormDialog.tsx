import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Dialog, Form, type Bound } from "../../ui";

interface Props {
  title: string;
  initial: string;
  submitLabel?: string;
  onSubmit: (value: string) => Promise<unknown>;
  onClose: () => void;
  children: (field: Bound) => ComponentChildren;
}

/** Asks for one value, and closes once that is saved. */
export function FormDialog({ title, initial, submitLabel, onSubmit, onClose, children }: Props) {
  const [value, onChange] = useState(initial);
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={() => onSubmit(value).then(onClose)} submitLabel={submitLabel} onCancel={onClose}>
        {children({ value, onChange })}
      </Form>
    </Dialog>
  );
}
