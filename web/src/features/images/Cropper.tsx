import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { dataUrl } from "../../lib/browser";
import { Button, common, Dialog } from "../../ui";
import { confine, MAX_ZOOM, sideOf, type Crop } from "./crop";
import { paint } from "./prepare";
import { t } from "./text";

const AVATAR = 512;

const arrows: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface Props {
  picture: ImageBitmap;
  onDone: (dataUrl: string) => void;
  onCancel: () => void;
}

export function Cropper({ picture, onDone, onCancel }: Props) {
  const [crop, setCrop] = useState<Crop>({ x: picture.width / 2, y: picture.height / 2, zoom: 1 });
  const canvas = useRef<HTMLCanvasElement>(null);
  const pointer = useRef({ x: 0, y: 0 });
  const side = sideOf(picture, crop.zoom);

  function draw(context: CanvasDrawImage & CanvasRect) {
    context.clearRect(0, 0, AVATAR, AVATAR);
    context.drawImage(picture, crop.x - side / 2, crop.y - side / 2, side, side, 0, 0, AVATAR, AVATAR);
  }
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (context) draw(context);
  }, [crop]);

  /** Moves the picture by parts of the frame's side. */
  const move = (dx: number, dy: number) =>
    setCrop((now) => confine(picture, { ...now, x: now.x - dx * side, y: now.y - dy * side }));

  function onPointer({ type, pointerId, clientX: x, clientY: y }: PointerEvent) {
    const frame = canvas.current;
    if (type === "pointerdown") frame?.setPointerCapture(pointerId);
    else if (frame?.hasPointerCapture(pointerId)) {
      move((x - pointer.current.x) / frame.clientWidth, (y - pointer.current.y) / frame.clientWidth);
    }
    pointer.current = { x, y };
  }

  function onKeyDown(event: KeyboardEvent) {
    const arrow = arrows[event.key];
    if (!arrow) return;
    event.preventDefault();
    move(arrow[0] / 20, arrow[1] / 20);
  }

  const actions = (
    <>
      <Button onClick={onCancel}>{common.cancel}</Button>
      <Button variant="primary" onClick={() => paint(AVATAR, AVATAR, "image/webp", draw).then(dataUrl).then(onDone)}>
        {t.useImage}
      </Button>
    </>
  );
  return (
    <Dialog title={t.crop} onClose={onCancel} actions={actions}>
      <div class="crop-frame" role="application" aria-label={t.cropArea} tabIndex={0} onKeyDown={onKeyDown}>
        <canvas ref={canvas} width={AVATAR} height={AVATAR} onPointerDown={onPointer} onPointerMove={onPointer} />
      </div>
      <label class="crop-zoom">
        {t.zoom}
        <input
          type="range"
          min={1}
          max={MAX_ZOOM}
          step={0.05}
          value={crop.zoom}
          onInput={(event) => setCrop(confine(picture, { ...crop, zoom: event.currentTarget.valueAsNumber }))}
        />
        <span aria-hidden>{crop.zoom.toFixed(1)}×</span>
      </label>
    </Dialog>
  );
}
