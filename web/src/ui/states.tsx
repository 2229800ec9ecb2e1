import "./states.css";
import { CircleAlert, CloudOff, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Fault, Problem } from "../api/fault";
import type { Resource } from "../live/resource";
import { Button } from "./Button";
import { Explanation } from "./Explanation";
import { common } from "./text";

interface EmptyProps {
  icon?: LucideIcon;
  /** Stands in the icon's place. */
  picture?: ComponentChildren;
  title: string;
  text?: ComponentChildren;
  /** What to do about it. */
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, picture, title, text, children }: EmptyProps) {
  return (
    <div class="empty">
      {picture}
      {Icon && (
        <span class="empty-icon">
          <Icon size={26} aria-hidden />
        </span>
      )}
      <p class="empty-title">{title}</p>
      {text && <p class="muted">{text}</p>}
      {children && <div class="cluster">{children}</div>}
    </div>
  );
}

export function Loading() {
  return (
    <div class="loading" role="status">
      <span class="spinner" />
      <span class="visually-hidden">{common.loading}</span>
    </div>
  );
}

export function Failure({ fault, retry }: { fault: Fault; retry: () => unknown }) {
  return (
    <div class="failure" role="alert">
      <Empty icon={CloudOff} title={common.loadFailed} text={<Explanation of={fault} />}>
        <Button onClick={retry}>{common.retry}</Button>
      </Empty>
    </div>
  );
}

/** Shows a resource once it is there, and until then its loading or its failure. */
export function Loaded<T>({ from, children }: { from: Resource<T>; children: (data: T) => ComponentChildren }) {
  const [data, fault] = [from.data.value, from.fault.value];
  if (data !== undefined) return <>{children(data)}</>;
  return fault ? <Failure fault={fault} retry={from.reload} /> : <Loading />;
}

interface AlertProps {
  tone?: "danger" | "warning";
  action?: ComponentChildren;
  children: ComponentChildren;
}

/** Says in place that something went wrong or needs care. */
export function Alert({ tone = "danger", action, children }: AlertProps) {
  return (
    <div class="alert" data-tone={tone} role={tone === "danger" ? "alert" : "note"}>
      <CircleAlert size={17} aria-hidden />
      <div class="alert-text">{children}</div>
      {action}
    </div>
  );
}

export function RetryButton({ onClick }: { onClick: () => unknown }) {
  return (
    <Button small onClick={onClick}>
      {common.retry}
    </Button>
  );
}

/** Explains a problem, if there is one. */
export function ProblemAlert({ of, ...alert }: Omit<AlertProps, "children"> & { of?: Problem }) {
  if (!of) return null;
  return (
    <Alert {...alert}>
      <Explanation of={of} />
    </Alert>
  );
}

export type Tone = "neutral" | "good" | "warning" | "danger";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}
