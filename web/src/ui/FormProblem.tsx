import { useRef } from "preact/hooks";
import type { Problem } from "../api/fault";
import { ProblemAlert } from "./states";

/** Why a form was not saved, in the words of that form. */
export function FormProblem({ fault }: { fault?: Problem }) {
  const place = useRef<HTMLDivElement>(null);
  const form = place.current?.closest("form");
  return (
    <div ref={place} class="form-problem">
      <ProblemAlert of={fault && { code: fault.code, message: labelled(fault.message ?? "", form) }} />
    </div>
  );
}

const FIELD_NAME = /\b[a-z]+(?:[A-Z][a-z]+)+\b|^[a-z]+(?= (?:must|has|is|takes) )/g;

/**
 * The server's sentences name fields as the API does: "xUrl must be empty". This puts the form's label for each in its
 * place. A sentence that begins with a field that has no label gets plain words.
 */
function labelled(sentence: string, form?: HTMLFormElement | null): string {
  return sentence.replace(FIELD_NAME, (name, at: number) => {
    const label = form?.querySelector<HTMLInputElement>(`[data-field="${name}"]`)?.labels?.[0]?.textContent;
    if (label) return `“${label}”`;
    if (at > 0 || !/^\w+ (must|has|is|takes|for) /.test(sentence)) return name;
    const words = name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
    return words.charAt(0).toUpperCase() + words.slice(1);
  });
}
