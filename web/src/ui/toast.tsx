import "./overlay.css";
import { signal } from "@preact/signals";
import { Check, CircleAlert } from "lucide-preact";
import { asFault, explain } from "../api/fault";

const current = signal<{ text: string; failed: boolean }>();
let timer: ReturnType<typeof setTimeout> | undefined;

/** Says for a moment that something worked. */
export function toast(text: string, failed = false): void {
  current.value = { text, failed };
  clearTimeout(timer);
  timer = setTimeout(() => (current.value = undefined), failed ? 8000 : 3000);
}

export const toastFault = (error: unknown) => toast(explain(asFault(error)), true);

export const toastIfFails = (result: unknown) => void Promise.resolve(result).catch(toastFault);

export function Toasts() {
  const shown = current.value;
  return (
    <div class="toasts" role="status">
      {shown && (
        <p class="toast" data-failed={shown.failed} key={shown.text}>
          {shown.failed ? <CircleAlert size={18} aria-hidden /> : <Check size={18} aria-hidden />}
          {shown.text}
        </p>
      )}
    </div>
  );
}
