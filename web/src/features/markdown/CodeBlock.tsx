import "./code.css";
import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { CopyButton } from "../../ui";

const highlighter = signal<typeof import("./highlight")>();

interface Props {
  code: string;
  language?: string;
  /** Breaks long lines, so that nothing hides beyond the edge. */
  wrap?: boolean;
}

export function CodeBlock({ code, language, wrap }: Props) {
  useEffect(() => {
    if (!language) return;
    // Without the highlighter the code is still there, in one colour.
    import("./highlight").then((module) => (highlighter.value = module)).catch(() => {});
  }, [language]);
  const loaded = language ? highlighter.value : undefined;
  const html = useMemo(() => language && loaded?.highlight(code, language), [code, language, loaded]);

  return (
    <div class="code" data-wrap={wrap}>
      <div class="code-bar">
        <span class="truncate">{language}</span>
        <CopyButton text={code} />
      </div>
      <pre tabIndex={0}>{html ? <code dangerouslySetInnerHTML={{ __html: html }} /> : <code>{code}</code>}</pre>
    </div>
  );
}
