import { Shapes } from "lucide-preact";
import { goUp, navigate, pathname } from "../../app/router";
import { address } from "../../lib/address";
import { texts } from "../../lib/i18n";
import { IconButton } from "../../ui";

/** Apart from the other texts, which load with the canvas. */
export const surfaceName = texts({ en: { title: "Work surface" }, ja: { title: "作業ボード" } });

export function SurfaceButton({ roomId }: { roomId: string }) {
  const room = address`/rooms/${roomId}`;
  const shown = pathname.value === `${room}/surface`;
  const toggle = () => (shown ? goUp(room) : navigate(`${room}/surface`));
  return <IconButton icon={Shapes} label={surfaceName.title} aria-expanded={shown} onClick={toggle} />;
}
