import { createContext } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { addSpare } from "../app/history";
import { typedForms } from "../lib/unsaved";
import { confirmDiscard } from "./Dialog";

/** What a form tells its text fields. */
export const FormContext = createContext<{
  /** While the form is being saved, what is typed would be lost. */
  locked?: boolean;
  onType?: (field: HTMLInputElement | HTMLTextAreaElement, before: string) => void;
}>({});

/** Follows what is typed in a form, so that leaving it asks first. */
export function useTyping() {
  const ref = useRef<HTMLFormElement>(null);
  const typing = useMemo(() => {
    /** Each field that was typed in, with the text that it had before. */
    const originals = new Map<{ value: string; isConnected: boolean }, string>();
    let saving = false;
    const isUnsaved = () =>
      !saving && [...originals].some(([field, text]) => field.isConnected && field.value !== text);
    return {
      ref,
      onType: (field: HTMLInputElement | HTMLTextAreaElement, before: string) => {
        if (!originals.has(field)) originals.set(field, before);
        if (ref.current) typedForms.set(ref.current, { isUnsaved, ask: confirmDiscard });
        addSpare();
      },
      /** A save may leave the screen without a question. */
      async save(submit: () => Promise<unknown>) {
        saving = true;
        try {
          await submit();
          originals.clear();
        } finally {
          saving = false;
        }
      },
    };
  }, []);
  useLayoutEffect(() => {
    const form = ref.current;
    return () => void (form && typedForms.delete(form));
  }, []);
  return typing;
}
