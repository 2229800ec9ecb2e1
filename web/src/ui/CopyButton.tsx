import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { copyText } from "../lib/browser";
import { IconButton } from "./Button";
import { common } from "./text";
import { toastFault } from "./toast";

export function CopyButton({ text, label, class: name }: { text: string; label?: string; class?: string }) {
  const [copied, setCopied] = useState(false);
  const confirm = () => {
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton
      small
      class={name}
      icon={copied ? Check : Copy}
      label={copied ? common.copied : (label ?? common.copy)}
      onClick={() => void copyText(text).then(confirm, toastFault)}
    />
  );
}
