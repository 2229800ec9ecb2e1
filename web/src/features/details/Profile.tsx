import "./profile.css";
import type { ComponentChildren } from "preact";
import { Avatar, type Face, type Presence } from "../../ui";

interface Props {
  face: Face;
  presence?: Presence;
  subtitle?: string;
  /** Texts under their labels. Empty ones are left out. */
  facts: [label: string, text: string][];
  /** Badges. */
  children?: ComponentChildren;
}

/** The head of a details pane. */
export function Profile({ face, presence, subtitle, facts, children }: Props) {
  const given = facts.filter(([, text]) => text.trim());
  return (
    <>
      <div class="profile">
        <Avatar face={face} size={84} presence={presence} />
        <h3>{face.name}</h3>
        {subtitle && <p class="muted">{subtitle}</p>}
        {children && <div class="cluster">{children}</div>}
      </div>
      {given.length > 0 && (
        <dl class="profile-facts">
          {given.map(([label, text]) => (
            <div>
              <dt>{label}</dt>
              <dd class="verbatim">{text}</dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}
