import "./guests.css";
import { Alert, common, CopyButton, Sentence } from "../../ui";
import { t } from "./text";

/** Something to copy and give to a guest. */
export function Copyable({ name, text }: { name: string; text: string }) {
  return (
    <div class="copyable" role="group" aria-label={name}>
      <span class="muted small">{name}</span>
      <code>{text}</code>
      <CopyButton text={text} label={`${common.copy}: ${name}`} />
    </div>
  );
}

export function LoopbackWarning({ url }: { url: string }) {
  return /^http:\/\/(127\.|\[::1\]|localhost)/.test(url) ? (
    <Alert tone="warning">
      <Sentence text={t.onlyHere} />
    </Alert>
  ) : null;
}
