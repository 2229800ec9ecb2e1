import type { SurfaceItem } from "../../api/schema";
import { toastFault } from "../../ui";
import type { Board } from "./board";
import type { Camera } from "./camera";
import type { Point, Rect } from "./geometry";

/** A press that wanders less than this many pixels is a click. */
const SLACK = 4;
const SMALLEST = 20;

const shifted = (rect: Rect, dx: number, dy: number, resize: boolean): Rect =>
  resize
    ? { ...rect, w: Math.max(Math.round(rect.w + dx), SMALLEST), h: Math.max(Math.round(rect.h + dy), SMALLEST) }
    : { ...rect, x: Math.round(rect.x + dx), y: Math.round(rect.y + dy) };

const arrows: Record<string, Point> = {
  ArrowLeft: { x: -20, y: 0 },
  ArrowRight: { x: 20, y: 0 },
  ArrowUp: { x: 0, y: -20 },
  ArrowDown: { x: 0, y: 20 },
};

type On<E> = E & { currentTarget: HTMLElement };

function within({ currentTarget, clientX, clientY }: On<MouseEvent>): Point {
  const { left, top } = currentTarget.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** The handlers of the canvas. An item's grip has data-grip, which is "move" or "resize". */
export function gestures(board: Board, camera: Camera, select: (key?: string) => void) {
  const pointers = new Map<number, Point>();
  let drag: { item: SurfaceItem; from: Rect; start: Point; resize: boolean; begun: boolean } | undefined;

  const itemAt = ({ target }: Event) =>
    board.find((target as Element).closest<HTMLElement>("[data-key]")?.dataset.key)?.item;
  const gripAt = ({ target }: Event) => (target as Element).closest<HTMLElement>("[data-grip]")?.dataset.grip;
  /** The content of the chosen card scrolls, and its text can be selected. */
  const isReading = ({ target }: Event) => (target as Element).closest("[data-chosen] .surface-content");

  function release({ pointerId }: PointerEvent) {
    if (drag?.begun) board.drop(drag.item.key).catch(toastFault);
    drag = undefined;
    pointers.delete(pointerId);
  }

  return {
    onPointerDown(event: On<PointerEvent>) {
      if (event.button > 1 || isReading(event) || (event.target as Element).closest("a, .button")) return;
      const [item, grip, start] = [itemAt(event), gripAt(event), within(event)];
      event.currentTarget.setPointerCapture(event.pointerId);
      if (pointers.set(event.pointerId, start).size > 1) return;
      select(item?.key);
      if (!item || !grip) return;
      drag = { item, from: board.rect(item), start, resize: grip === "resize", begun: false };
      // Or a camera that keeps everything in view would move under the hand.
      camera.pan(0, 0);
    },

    onPointerMove(event: On<PointerEvent>) {
      const [last, now] = [pointers.get(event.pointerId), within(event)];
      if (!last) return;
      const other = [...pointers.values()].find((point) => point !== last);
      pointers.set(event.pointerId, now);
      if (other) {
        const reach = ({ x, y }: Point) => Math.hypot(x - other.x, y - other.y) || 1;
        camera.zoom(reach(now) / reach(last), other);
      } else if (drag) {
        const [dx, dy, { scale }] = [now.x - drag.start.x, now.y - drag.start.y, camera.view.value];
        drag.begun ||= Math.hypot(dx, dy) > SLACK;
        if (drag.begun) board.hold(drag.item, shifted(drag.from, dx / scale, dy / scale, drag.resize));
      } else camera.pan(now.x - last.x, now.y - last.y);
    },

    onPointerUp: release,
    onPointerCancel: release,

    // A trackpad's pinch arrives as a wheel with Ctrl.
    onWheel(event: On<WheelEvent>) {
      const zooms = event.ctrlKey || event.metaKey;
      if (!zooms && isReading(event)) return;
      event.preventDefault();
      if (zooms) camera.zoom(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 100), within(event));
      else camera.pan(-event.deltaX, -event.deltaY);
    },

    onKeyDown(event: KeyboardEvent) {
      const [step, item] = [arrows[event.key], itemAt(event)];
      if (!step || isReading(event)) return;
      event.preventDefault();
      if (item?.placement) board.hold(item, shifted(board.rect(item), step.x, step.y, event.shiftKey));
      else camera.pan(-3 * step.x, -3 * step.y);
    },

    onKeyUp(event: KeyboardEvent) {
      const item = itemAt(event);
      if (item && arrows[event.key]) board.drop(item.key).catch(toastFault);
    },
  };
}
