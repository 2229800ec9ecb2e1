import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

interface Props {
  accept?: string;
  multiple?: boolean;
  onPick: (files: File[]) => void;
  /** The button, given the function that opens the picker. */
  children: (open: () => void) => ComponentChildren;
}

export function FilePicker({ accept, multiple, onPick, children }: Props) {
  const input = useRef<HTMLInputElement>(null);
  function picked({ currentTarget }: { currentTarget: HTMLInputElement }) {
    onPick([...(currentTarget.files ?? [])]);
    // Or picking the same file again would be no change.
    currentTarget.value = "";
  }
  return (
    <>
      {children(() => input.current?.click())}
      <input ref={input} type="file" accept={accept} multiple={multiple} hidden onChange={picked} />
    </>
  );
}
