import "./surface.css";
import { signal } from "@preact/signals";
import {
  ArchiveRestore,
  Maximize,
  Paperclip,
  Pencil,
  Plus,
  RotateCcw,
  Shapes,
  Trash2,
  ZoomIn,
  ZoomOut,
} from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { SurfaceItem } from "../../api/schema";
import { viewer } from "../../app/viewer";
import { keepFresh } from "../../live/resource";
import { Button, common, Empty, FilePicker, IconButton, Loaded, toastFault } from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { Board, nameOf } from "./board";
import { Camera } from "./camera";
import { Canvas, reveal } from "./Canvas";
import { bounds, centre, rectOf } from "./geometry";
import { ItemVersions, Removed } from "./ItemVersions";
import { ItemEditor } from "./ItemEditor";
import { t } from "./text";

type Open = { dialog: "editor"; item?: SurfaceItem } | { dialog: "history"; item: SurfaceItem } | { dialog: "removed" };

export function Surface({ conversation: { id } }: ConversationProps) {
  const scene = useMemo(() => {
    const board = new Board(id);
    const camera = new Camera(() => bounds(board.placed.value.map(({ item }) => rectOf(item))));
    return { board, camera, chosen: signal<string>() };
  }, [id]);
  const { board, camera, chosen } = scene;
  useEffect(() => keepFresh(board, { changes: ["surface"] }), [board]);
  const [open, setOpen] = useState<Open>();

  function onClose(key?: string) {
    setOpen(undefined);
    if (key) reveal(scene, key);
  }

  async function upload(files: File[]) {
    for (const file of files) reveal(scene, await board.upload(file));
  }

  const mayEdit = viewer.mayEdit(id);
  const item = board.find(chosen.value)?.item;
  return (
    <div class="surface">
      <Loaded from={board}>{() => <Canvas {...scene} />}</Loaded>
      {board.data.value && board.present.value.length === 0 && (
        <Empty icon={Shapes} title={t.empty} text={t.about}>
          {mayEdit && (
            <Button icon={Plus} onClick={() => setOpen({ dialog: "editor" })}>
              {t.addFirst}
            </Button>
          )}
        </Empty>
      )}
      <div class="surface-tools">
        {mayEdit && (
          <>
            <IconButton icon={Plus} label={t.add} onClick={() => setOpen({ dialog: "editor" })} />
            <FilePicker multiple onPick={(files) => void upload(files).catch(toastFault)}>
              {(pick) => <IconButton icon={Paperclip} label={t.upload} onClick={pick} />}
            </FilePicker>
            <IconButton icon={ArchiveRestore} label={t.removed} onClick={() => setOpen({ dialog: "removed" })} />
          </>
        )}
        <IconButton icon={ZoomOut} label={t.zoomOut} onClick={() => camera.zoom(0.8)} />
        <IconButton icon={ZoomIn} label={t.zoomIn} onClick={() => camera.zoom(1.25)} />
        <IconButton icon={Maximize} label={t.fit} onClick={() => camera.fit()} />
      </div>
      {item && mayEdit && (
        <div class="surface-tools surface-chosen" role="toolbar" aria-label={nameOf(item)}>
          <span class="truncate">{nameOf(item)}</span>
          <IconButton icon={Pencil} label={common.edit} onClick={() => setOpen({ dialog: "editor", item })} />
          <IconButton icon={RotateCcw} label={t.history} onClick={() => setOpen({ dialog: "history", item })} />
          <IconButton
            icon={Trash2}
            label={common.remove}
            onClick={() => board.write({ key: item.key, remove: true })}
          />
        </div>
      )}
      {open?.dialog === "editor" && (
        <ItemEditor item={open.item} middle={centre(camera.sight())} {...{ board, onClose }} />
      )}
      {open?.dialog === "history" && <ItemVersions item={open.item} {...{ board, onClose }} />}
      {open?.dialog === "removed" && <Removed {...{ board, onClose }} />}
    </div>
  );
}
