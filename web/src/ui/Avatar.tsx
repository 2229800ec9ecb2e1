import "./avatar.css";
import type { LucideIcon } from "lucide-preact";
import { Picture } from "./Picture";

export type Presence = "idle" | "working" | "limited" | "offline";

/** What an avatar shows: the image, else the icon, else the name's first letter. */
export interface Face {
  name: string;
  src?: string;
  icon?: LucideIcon;
  /** One that avatar.css has. Anything else is grey. */
  color?: string;
}

const graphemes = new Intl.Segmenter();

/** Screen readers skip an avatar, so the name and the presence must be in words beside it. */
export function Avatar({ face, size, presence }: { face: Face; size: number; presence?: Presence }) {
  const { name, src, icon: Icon, color } = face;
  const initial = graphemes.segment(name.trim()).containing(0)?.segment.toUpperCase();
  return (
    <span class="avatar" data-color={color} style={{ "--size": `${size}px` }} aria-hidden>
      {src ? <Picture src={src} alt="" /> : Icon ? <Icon size={size / 2} /> : <span data-initial={initial} />}
      {presence && <i class="presence" data-presence={presence} />}
    </span>
  );
}

/** The address of the avatar of whatever is at `url`, if it has one. */
export const avatarSrc = (url: string, version: string | undefined) =>
  version ? `${url}/avatar?v=${version}` : undefined;
