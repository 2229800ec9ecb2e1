import "./button.css";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { classes } from "../lib/classes";
import { toastFault } from "./toast";

interface Common {
  /** With an href the button is a link. */
  href?: string;
  download?: string;
  /** While a promise that it returns is pending the button is busy. A rejection is shown as a toast. */
  onClick?: (event: MouseEvent) => unknown;
  type?: "button" | "submit";
  disabled?: boolean;
  busy?: boolean;
  class?: string;
  "aria-label"?: string;
  "aria-expanded"?: boolean;
  "aria-pressed"?: boolean;
}

interface ButtonProps extends Common {
  variant?: "plain" | "primary" | "danger" | "quiet";
  small?: boolean;
  icon?: LucideIcon;
  title?: string;
  children?: ComponentChildren;
}

export function Button(props: ButtonProps) {
  const { variant = "plain", small, icon: Icon, href, download, onClick, type, disabled, busy, ...rest } = props;
  const [pending, setPending] = useState(false);
  const working = busy || pending;
  const name = classes("button", `button-${variant}`, small && "button-small", props.class);
  const content = (
    <>
      {working ? <span class="spinner" /> : Icon && <Icon size={small ? 15 : 18} aria-hidden />}
      {props.children}
    </>
  );

  function click(event: MouseEvent) {
    // A busy button stays enabled, since disabling it would take the keyboard's focus away.
    if (working) return event.preventDefault();
    const result = onClick?.(event);
    if (!(result instanceof Promise)) return;
    setPending(true);
    void result.catch(toastFault).finally(() => setPending(false));
  }

  return href ? (
    <a {...rest} class={name} href={href} download={download} onClick={click}>
      {content}
    </a>
  ) : (
    <button {...rest} class={name} type={type ?? "button"} disabled={disabled} aria-busy={working} onClick={click}>
      {content}
    </button>
  );
}

interface IconButtonProps extends Common, Pick<ButtonProps, "variant" | "small"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ label, variant = "quiet", ...rest }: IconButtonProps) {
  return (
    <Button {...rest} variant={variant} class={classes("button-icon", rest.class)} aria-label={label} title={label} />
  );
}
