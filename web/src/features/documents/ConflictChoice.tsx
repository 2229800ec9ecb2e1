import { Alert, Button } from "../../ui";
import type { Conflict } from "./conflict";
import { t } from "./text";

/** The two sides of one conflict. `onSettle` gets the whole text with that conflict gone. */
export function ConflictChoice(props: { conflict: Conflict; onSettle?: (text: string) => Promise<unknown> }) {
  const { conflict, onSettle } = props;
  const { before, sides, after } = conflict;
  const keep = (label: string, text: string) =>
    onSettle && (
      <Button small onClick={() => onSettle(before + text + after)}>
        {label}
      </Button>
    );
  return (
    <section class="document-conflict" aria-label={t.conflict}>
      <Alert tone="warning" action={keep(t.keepBoth, sides[0].text + sides[1].text)}>
        {t.conflictHint}
      </Alert>
      {sides.map(({ label, text }) => (
        <div class="document" role="group" aria-label={t.version(label)}>
          <div class="document-bar">
            <span class="muted small truncate">{t.version(label)}</span>
            {keep(t.keep, text)}
          </div>
          <pre class="document-source">{text || t.nothing}</pre>
        </div>
      ))}
    </section>
  );
}
