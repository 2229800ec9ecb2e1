import "./speaker.css";
import type { ComponentChildren } from "preact";
import { Avatar, type Face } from "../../ui";
import { tintOf } from "./tint";

/** An avatar, and beside it bubbles that are edged in its colour. */
export function Speaker(props: { face: Face; continues?: boolean; children: ComponentChildren }) {
  const { face, continues, children } = props;
  return (
    <div class="speaker" data-color={face.color} style={{ "--tint": face.src && tintOf(face.src) }}>
      {!continues && <Avatar face={face} size={34} />}
      <div class="speaker-words">{children}</div>
    </div>
  );
}
