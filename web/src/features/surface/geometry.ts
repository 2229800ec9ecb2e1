import type { SurfaceItem } from "../../api/schema";

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  w: number;
  h: number;
}

export const rectOf = ({ placement }: SurfaceItem): Rect => ({ x: 0, y: 0, w: 320, h: 200, ...placement });

export const centre = ({ x, y, w, h }: Rect): Point => ({ x: x + w / 2, y: y + h / 2 });

/** A card belongs to the frame that holds its centre. */
export function holds(frame: Rect, card: Rect): boolean {
  const { x, y } = centre(card);
  return frame.x <= x && x < frame.x + frame.w && frame.y <= y && y < frame.y + frame.h;
}

const overlap = (a: Rect, b: Rect) => a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;

/** The nearest place to the wanted one, beside something that is taken, that overlaps nothing. */
export function clearOf(taken: Rect[], wanted: Rect): Rect {
  const gap = 20;
  const beside = taken.flatMap(({ x, y, w, h }) => [
    { ...wanted, y: y + h + gap },
    { ...wanted, x: x + w + gap },
    { ...wanted, y: y - wanted.h - gap },
    { ...wanted, x: x - wanted.w - gap },
  ]);
  const distance = ({ x, y }: Rect) => Math.hypot(x - wanted.x, y - wanted.y);
  const places = [wanted, ...beside].sort((a, b) => distance(a) - distance(b));
  return places.find((place) => !taken.some((other) => overlap(place, other))) ?? wanted;
}

export function bounds(rects: Rect[]): Rect {
  if (rects.length === 0) return { x: 0, y: 0, w: 0, h: 0 };
  const [x, y] = [Math.min(...rects.map((r) => r.x)), Math.min(...rects.map((r) => r.y))];
  return { x, y, w: Math.max(...rects.map((r) => r.x + r.w)) - x, h: Math.max(...rects.map((r) => r.y + r.h)) - y };
}

/** Where a line from the centre of one to the centre of the other leaves the first. */
export function edge(from: Rect, to: Rect): Point {
  const [a, b] = [centre(from), centre(to)];
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const share = Math.min(from.w / 2 / Math.abs(dx), from.h / 2 / Math.abs(dy), 1);
  return { x: a.x + dx * share, y: a.y + dy * share };
}

/** The path of a line, with a head at its end if it is an arrow. */
export function stroke(from: Point, to: Point, arrow: boolean): string {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const barb = (turn: number) => `${to.x - 14 * Math.cos(angle + turn)} ${to.y - 14 * Math.sin(angle + turn)}`;
  const line = `M${from.x} ${from.y}L${to.x} ${to.y}`;
  return arrow ? `${line}M${barb(0.45)}L${to.x} ${to.y}L${barb(-0.45)}` : line;
}
