import "./pane.css";
import { ArrowLeft, ChevronRight, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { closeEditor } from "../app/editor";
import { cameFrom } from "../app/history";
import { goUp } from "../app/router";
import { classes } from "../lib/classes";
import { IconButton } from "./Button";
import { common } from "./text";
import { toastIfFails } from "./toast";

interface BackProps {
  to: string;
  /** A second screen above this one, taken if the owner came from there. */
  orTo?: string;
  /** For where a wider window has the screen above in view anyway. */
  phoneOnly?: boolean;
}

export function BackButton({ to, orTo, phoneOnly }: BackProps) {
  return (
    <IconButton
      icon={ArrowLeft}
      label={common.back}
      class={classes(phoneOnly && "phone-only")}
      onClick={() => closeEditor() || goUp(orTo && cameFrom(orTo) ? orTo : to)}
    />
  );
}

export function PaneHeader({ children }: { children: ComponentChildren }) {
  return <div class="pane-header">{children}</div>;
}

interface PaneProps {
  title: string;
  /** Before the title: usually a BackButton. */
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  /** The content takes the whole pane, in place of a column that scrolls. */
  fill?: boolean;
  children: ComponentChildren;
}

/** A screen: a header, and below it a column that scrolls. */
export function Pane({ title, lead, actions, fill, children }: PaneProps) {
  return (
    <div class="pane">
      <PaneHeader>
        {lead}
        <h2 class="pane-title truncate" tabIndex={-1}>
          {title}
        </h2>
        {actions}
      </PaneHeader>
      {fill ? (
        children
      ) : (
        <div class="pane-body">
          <div class="pane-column stack">{children}</div>
        </div>
      )}
    </div>
  );
}

/** Rows or fields that belong together, on one card. */
export function Group({ title, hint, children }: { title?: string; hint?: string; children: ComponentChildren }) {
  return (
    <div class="group">
      {title && <h3>{title}</h3>}
      <div class="group-card">{children}</div>
      {hint && <p class="group-hint">{hint}</p>}
    </div>
  );
}

interface RowProps {
  icon?: LucideIcon;
  /** Stands in the icon's place. */
  picture?: ComponentChildren;
  title: ComponentChildren;
  detail?: ComponentChildren;
  /** Makes the whole row a link. */
  href?: string;
  download?: string;
  current?: boolean;
  /** Makes the whole row a button. A rejection is shown as a toast. */
  onClick?: () => unknown;
  danger?: boolean;
  /** At the end of the row. */
  children?: ComponentChildren;
}

export function Row({ icon: Icon, picture, title, detail, href, download, current, onClick, ...rest }: RowProps) {
  const name = classes("row", rest.danger && "row-danger");
  const content = (
    <>
      {picture}
      {Icon && <Icon size={19} class="row-icon" aria-hidden />}
      <span class="row-text">
        <span>{title}</span>
        {detail && <span class="muted small">{detail}</span>}
      </span>
      {rest.children}
      {href && !download && <ChevronRight size={16} class="muted" aria-hidden />}
    </>
  );
  if (href) {
    return (
      <a class={name} href={href} download={download} aria-current={current ? "page" : undefined}>
        {content}
      </a>
    );
  }
  return onClick ? (
    <button type="button" class={name} onClick={() => toastIfFails(onClick())}>
      {content}
    </button>
  ) : (
    <div class={name}>{content}</div>
  );
}
