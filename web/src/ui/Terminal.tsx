import "./terminal.css";
import { useLayoutEffect, useRef } from "preact/hooks";
import { CopyButton } from "./CopyButton";

/** A program's output. It shows the end, unless the reader has scrolled away from there. */
export function Terminal({ label, text, hint }: { label: string; text: string; hint?: string }) {
  const view = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) view.current?.scrollTo(0, view.current.scrollHeight);
  }, [text]);
  const onScroll = ({ currentTarget: pre }: { currentTarget: Element }) =>
    (atEnd.current = pre.scrollHeight - pre.scrollTop - pre.clientHeight < 8);

  return (
    <div class="terminal">
      <div class="terminal-bar">
        <span class="truncate">{hint}</span>
        <CopyButton text={text} />
      </div>
      <pre ref={view} role="region" aria-label={label} tabIndex={0} onScroll={onScroll}>
        {text}
      </pre>
    </div>
  );
}
