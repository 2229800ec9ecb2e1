import { Fragment, type ComponentType } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { dayLabel, dayNumber } from "../../lib/time";
import type { TimelineItem } from "./timeline";

export interface RowProps<T> {
  item: T;
  /** The row above is by the same author, and close in time. */
  continues: boolean;
}

/** Draws what goes between the items: above the one with that id, or without one at the end. */
export type Interlude = ComponentType<{ above?: string }>;

interface RowsProps<T> {
  items: T[];
  Row: ComponentType<RowProps<T>>;
  author: (item: T) => string;
  Interlude?: Interlude;
}

const BLOCK = 25;
const RUN_GAP = 5 * 60_000;

/** Draws items in blocks, so that a change costs one block, and the browser can skip those out of view. */
export function Rows<T extends TimelineItem>({ items, ...drawing }: RowsProps<T>) {
  // Blocks are counted from the first item ever shown, so that older pages do not shift them.
  const originId = useRef(items[0]?.id).current;
  const origin = Math.max(
    items.findIndex((item) => item.id === originId),
    0,
  );
  const blocks = [];
  for (let number = Math.floor(-origin / BLOCK); origin + number * BLOCK < items.length; number++) {
    const start = origin + number * BLOCK;
    const own = items.slice(Math.max(start, 0), start + BLOCK);
    blocks.push(<Block key={number} items={own} above={items[start - 1]} {...drawing} />);
  }
  return <>{blocks}</>;
}

function Block<T extends TimelineItem>({ items, above, Row, author, Interlude }: RowsProps<T> & { above?: T }) {
  const inputs = Array.from({ length: BLOCK }, (_, index) => items[index]);
  return useMemo(
    () => (
      <div class="timeline-block">
        {items.map((item, index) => {
          const before = items[index - 1] ?? above;
          const sameDay = before !== undefined && dayNumber(before.at) === dayNumber(item.at);
          const continues =
            sameDay && author(before) === author(item) && Date.parse(item.at) - Date.parse(before.at) < RUN_GAP;
          return (
            <Fragment key={item.id}>
              {!sameDay && <Day at={item.at} />}
              {Interlude && <Interlude above={item.id} />}
              <div class="timeline-row" data-continues={continues} data-id={item.id}>
                <Row item={item} continues={continues} />
              </div>
            </Fragment>
          );
        })}
      </div>
    ),
    [above, ...inputs],
  );
}

function Day({ at }: { at: string }) {
  return <h3 class="timeline-day">{dayLabel(at)}</h3>;
}
