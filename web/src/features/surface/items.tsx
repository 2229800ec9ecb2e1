import { useEffect, useRef, useState } from "preact/hooks";
import type { SurfaceAuthor, SurfaceItem, SurfaceVersion } from "../../api/schema";
import { nameFor, viewer } from "../../app/viewer";
import { Badge } from "../../ui";
import { guestNames, isGuest } from "../guests/names";
import { nameOf, type Board } from "./board";
import { Content } from "./Content";
import { centre, edge, stroke, type Rect } from "./geometry";
import { t } from "./text";

interface Props {
  board: Board;
  version: SurfaceVersion;
  chosen: boolean;
  onChoose: (key: string) => void;
}

export function Author({ by }: { by: SurfaceAuthor }) {
  return (
    <span class="surface-author">
      <span class="truncate">{nameFor(by.member_id, by.label)}</span>
      {viewer.isOwner && isGuest(by.member_id) && <Badge tone="warning">{guestNames.guest}</Badge>}
    </span>
  );
}

/** A card, a shape or a frame. */
export function Placed({ board, version: { item, by }, chosen, onChoose }: Props) {
  const rect = board.rect(item);
  const isCard = item.kind !== "shape" && item.kind !== "frame";
  return (
    <div
      class={`surface-item surface-${isCard ? "card" : item.kind}`}
      role="group"
      aria-label={nameOf(item)}
      data-key={item.key}
      data-chosen={chosen || undefined}
      style={{ left: `${rect.x}px`, top: `${rect.y}px`, width: `${rect.w}px`, height: `${rect.h}px` }}
    >
      {item.shape && <Drawing item={item} rect={rect} />}
      <button type="button" data-grip="move" aria-label={nameOf(item)} onFocus={() => onChoose(item.key)}>
        <span class="truncate">{item.shape ? item.title : nameOf(item)}</span>
        {isCard && <Author by={by} />}
      </button>
      {isCard && <OnceSeen board={board} item={item} />}
      {chosen && <span data-grip="resize" />}
    </div>
  );
}

/** A surface may have a thousand cards, each with a picture or a frame to load. */
function OnceSeen({ board, item }: { board: Board; item: SurfaceItem }) {
  const box = useRef<HTMLDivElement>(null);
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => entries.some((e) => e.isIntersecting) && setSeen(true));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return (
    <div class="surface-content" data-kind={item.kind} ref={box} tabIndex={item.kind === "text" ? 0 : undefined}>
      {seen && <Content board={board} item={item} />}
    </div>
  );
}

function Drawing({ item: { shape }, rect: { w, h } }: { item: SurfaceItem; rect: Rect }) {
  const { form = "", color = "", flip = false } = shape ?? {};
  const outlines: Record<string, string> = {
    rect: `M0 0H${w}V${h}H0Z`,
    ellipse: `M0 ${h / 2}a${w / 2} ${h / 2} 0 1 0 ${w} 0a${w / 2} ${h / 2} 0 1 0 ${-w} 0`,
    diamond: `M${w / 2} 0L${w} ${h / 2}L${w / 2} ${h}L0 ${h / 2}Z`,
  };
  const line = stroke({ x: 0, y: flip ? h : 0 }, { x: w, y: flip ? 0 : h }, form === "arrow");
  return (
    <svg aria-hidden style={{ color: color.startsWith("#") ? color : `var(--shape-${color})` }}>
      <path d={outlines[form] ?? line} fill={outlines[form] ? "currentColor" : "none"} />
    </svg>
  );
}

export function Connector({ board, version: { item }, chosen, onChoose }: Props) {
  const [from, to] = [item.ends?.from, item.ends?.to].map((key) => board.find(key)?.item);
  // An end may have been removed since.
  if (!from?.placement || !to?.placement) return null;
  const [start, end] = [edge(board.rect(from), board.rect(to)), edge(board.rect(to), board.rect(from))];
  const middle = centre({ ...start, w: end.x - start.x, h: end.y - start.y });
  return (
    <div class="surface-connector" data-key={item.key} data-chosen={chosen || undefined}>
      <svg aria-hidden>
        <path d={stroke(start, end, true)} />
      </svg>
      <button
        type="button"
        class="truncate"
        aria-label={t.connects(nameOf(from), nameOf(to))}
        style={{ left: `${middle.x}px`, top: `${middle.y}px` }}
        onFocus={() => onChoose(item.key)}
      >
        {item.title}
      </button>
    </div>
  );
}
