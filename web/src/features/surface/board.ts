import { computed, signal } from "@preact/signals";
import { api } from "../../api/client";
import { asFault, type Fault } from "../../api/fault";
import type { SurfaceItem, SurfaceVersion, SurfaceWrite } from "../../api/schema";
import { coalesced } from "../../lib/async";
import type { Resource } from "../../live/resource";
import { holds, rectOf, type Rect } from "./geometry";

export const nameOf = ({ title, blob, key }: SurfaceItem) => title ?? blob?.name ?? key;

export const newKey = (kind: string) => `${kind}-${Math.random().toString(36).slice(2, 8)}`;

/** A room's surface: the newest version of each key, kept current by reading only what has changed. */
export class Board implements Resource<Map<string, SurfaceVersion>> {
  readonly data = signal<Map<string, SurfaceVersion>>();
  readonly fault = signal<Fault>();
  readonly path: { roomId: string };
  /** Where items are shown while they are dragged, and until the server has that. */
  readonly held = signal(new Map<string, Rect>());
  private cursor = 0;

  /** What is on the surface, oldest first, so that nothing changes places in the page. */
  readonly present = computed(() =>
    [...(this.data.value?.values() ?? [])]
      .filter(({ removed }) => !removed)
      .sort(({ item: a }, { item: b }) => (a.created_at + a.key < b.created_at + b.key ? -1 : 1)),
  );

  readonly placed = computed(() => this.present.value.filter(({ item }) => item.placement));

  constructor(roomId: string) {
    this.path = { roomId };
  }

  readonly reload = coalesced(async () => {
    try {
      const all = new Map(this.data.peek());
      let [after, more] = [this.cursor, true];
      while (more) {
        const page = await api.get("/api/rooms/{roomId}/surface-changes", { path: this.path, query: { after } });
        for (const version of page.versions) all.set(version.item.key, version);
        [after, more] = [page.versions.at(-1)?.item.cursor ?? after, page.more];
      }
      [this.cursor, this.data.value, this.fault.value] = [after, all, undefined];
    } catch (error) {
      this.fault.value = asFault(error);
    }
  });

  find(key = ""): SurfaceVersion | undefined {
    const version = this.data.value?.get(key);
    return version?.removed ? undefined : version;
  }

  rect(item: SurfaceItem): Rect {
    return this.held.value.get(item.key) ?? rectOf(item);
  }

  async write(item: SurfaceWrite): Promise<void> {
    await api.put("/api/rooms/{roomId}/surface", { path: this.path, body: { items: [item] } });
    await this.reload();
  }

  /** Shows an item elsewhere, with the cards that the server would move along. */
  hold(item: SurfaceItem, to: Rect): void {
    const from = rectOf(item);
    const held = new Map([[item.key, to]]);
    for (const { item: card } of item.locked && to.w === from.w && to.h === from.h ? this.placed.value : []) {
      const at = rectOf(card);
      if (card.kind === "frame" || !holds(from, at)) continue;
      held.set(card.key, { ...at, x: at.x + to.x - from.x, y: at.y + to.y - from.y });
    }
    this.held.value = held;
  }

  /** Saves where an item is held. A refusal puts it back. */
  async drop(key: string): Promise<void> {
    const held = this.held.value;
    try {
      if (held.has(key)) await this.write({ key, placement: held.get(key) });
    } finally {
      if (this.held.value === held) this.held.value = new Map();
    }
  }

  /** Puts a file on the surface, and gives its key. */
  async upload(file: File): Promise<string> {
    const request = { path: this.path, query: { name: file.name }, body: file };
    const { blob_id: id, type } = await api.post("/api/rooms/{roomId}/blobs", request);
    const kind = /^image\/(png|jpeg|gif|webp)$/.test(type) ? "image" : type === "text/html" ? "html" : "file";
    const key = newKey(kind);
    await this.write({ key, kind, blob: { id } });
    return key;
  }
}
