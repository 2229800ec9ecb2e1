import { useMemo } from "preact/hooks";
import type { SurfaceItem, SurfaceWrite } from "../../api/schema";
import { Dialog, Form, optionsOf, saveMerging, SelectField, SwitchField, TextField, useFields } from "../../ui";
import { nameOf, newKey, type Board } from "./board";
import { bounds, clearOf, rectOf, type Point } from "./geometry";
import { t } from "./text";

interface Props {
  board: Board;
  /** Unset for a new one. */
  item?: SurfaceItem;
  /** Where a new shape goes. */
  middle: Point;
  onClose: (savedKey?: string) => void;
}

export function ItemEditor({ board, item, middle, onClose }: Props) {
  const placed = board.placed.value.map(({ item }) => item);
  const { values, bind } = useFields({
    kind: item?.kind ?? "text",
    title: item?.title ?? "",
    body: item?.body ?? "",
    form: item?.shape?.form ?? "rect",
    color: item?.shape?.color ?? "slate",
    flip: item?.shape?.flip ?? false,
    from: item?.ends?.from ?? placed[0]?.key ?? "",
    to: item?.ends?.to ?? placed[1]?.key ?? "",
    locked: item?.locked ?? true,
  });
  const { kind, title, body, form, color, flip, from, to, locked } = values;
  // A second try after a lost answer must not add a second item.
  const key = useMemo(() => item?.key ?? newKey(kind), [kind]);
  const isLine = form === "arrow" || form === "line";

  function particulars(): Partial<SurfaceWrite> {
    // Someone may have moved it while the editor was open.
    const placement = (board.find(item?.key)?.item ?? item)?.placement;
    const all = bounds(placed.map(rectOf));
    switch (kind) {
      case "connector":
        return { ends: { from, to }, body };
      case "frame":
        return { locked, placement: placement ?? { x: all.x + all.w + 40, y: all.y, w: 760, h: 520 } };
      case "shape": {
        const fresh = { x: Math.round(middle.x) - 100, y: Math.round(middle.y) - 60, w: 200, h: 120 };
        // Shapes are drawn below cards.
        const taken = placed.filter((other) => other.kind !== "frame").map(rectOf);
        return { shape: { form, color, flip: flip && isLine }, placement: placement ?? clearOf(taken, fresh) };
      }
      default:
        return item?.blob ? { blob: { id: item.blob.id } } : { body };
    }
  }

  async function save() {
    await saveMerging((overrule) => board.write({ key, kind, title, ...particulars(), base: item?.cursor, overrule }));
    onClose(key);
  }

  const ends = placed.map((end) => ({ value: end.key, label: nameOf(end) }));
  const bodyLabel = item?.blob ? undefined : t.bodies[kind];
  return (
    <Dialog title={item ? nameOf(item) : t.add} onClose={() => onClose()}>
      <Form onSubmit={save} onCancel={() => onClose()}>
        {!item && <SelectField label={t.kind} options={optionsOf(t.kinds)} {...bind("kind")} />}
        <TextField label={t.itemTitle} required={kind === "frame"} {...bind("title")} />
        {bodyLabel && <TextField label={bodyLabel} rows={kind === "link" ? undefined : 8} required {...bind("body")} />}
        {kind === "shape" && (
          <>
            <SelectField label={t.form} options={optionsOf(t.forms)} {...bind("form")} />
            <SelectField
              label={t.color}
              options={optionsOf({ ...t.colors, [color]: t.colors[color] ?? color })}
              {...bind("color")}
            />
            {isLine && <SwitchField label={t.flip} {...bind("flip")} />}
          </>
        )}
        {kind === "connector" && (
          <>
            <SelectField label={t.from} options={ends} {...bind("from")} />
            <SelectField label={t.to} options={ends} {...bind("to")} />
          </>
        )}
        {kind === "frame" && <SwitchField label={t.locked} {...bind("locked")} />}
      </Form>
    </Dialog>
  );
}
