import { CopyButton } from "../../ui";
import { t } from "./text";

export function Command({ text }: { text: string }) {
  return (
    <div class="login-command">
      <code class="verbatim">{text}</code>
      <CopyButton text={text} label={t.copyCommand} />
    </div>
  );
}
