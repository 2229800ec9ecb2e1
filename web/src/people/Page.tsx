import "./page.css";
import type { ComponentChildren } from "preact";

/** A screen that takes the whole window: one narrow column under the logo. */
export function Page({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <main class="page">
      <div class="stack">
        <img src="/icon.svg" alt="" width={64} height={64} />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
