import "./viewer.css";
import { ChevronLeft, ChevronRight, Download, X } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { common, IconButton, Modal, Picture } from "../../ui";
import { t } from "./text";

const SWIPE = 48;

export function Viewer({ urls, onClose }: { urls: string[]; onClose: () => void }) {
  const [index, setIndex] = useState(0);
  const pressedAt = useRef(0);
  const several = urls.length > 1;
  const step = (by: number) => setIndex((now) => (now + by + urls.length) % urls.length);

  function onKeyDown({ key }: KeyboardEvent) {
    if (key === "ArrowLeft") step(-1);
    if (key === "ArrowRight") step(1);
  }

  function onPointerUp({ clientX }: PointerEvent) {
    const moved = clientX - pressedAt.current;
    if (Math.abs(moved) > SWIPE) step(-Math.sign(moved));
  }

  return (
    <Modal class="viewer" aria-label={t.viewer} onClose={onClose} onKeyDown={onKeyDown}>
      <div class="viewer-bar">
        <IconButton icon={X} label={common.close} onClick={onClose} />
        <p role="status">{several && `${index + 1} / ${urls.length}`}</p>
        <IconButton icon={Download} label={t.download} href={urls[index]} download="" />
      </div>
      <div
        class="viewer-stage"
        onPointerDown={({ clientX }) => (pressedAt.current = clientX)}
        onPointerUp={onPointerUp}
      >
        <Picture key={index} src={urls[index]} alt={t.nth(index + 1)} draggable={false} />
        {several && (
          <>
            <IconButton icon={ChevronLeft} label={t.previous} onClick={() => step(-1)} />
            <IconButton icon={ChevronRight} label={t.next} onClick={() => step(1)} />
          </>
        )}
      </div>
      {several && (
        <div class="viewer-thumbnails">
          {urls.map((url, n) => (
            <button type="button" aria-label={t.nth(n + 1)} aria-current={n === index} onClick={() => setIndex(n)}>
              <Picture src={url} alt="" />
            </button>
          ))}
        </div>
      )}
    </Modal>
  );
}
