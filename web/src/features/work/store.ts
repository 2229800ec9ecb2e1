import { computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { api } from "../../api/client";
import { asFault, type Fault } from "../../api/fault";
import type { ListWorkResponse, Work } from "../../api/schema";
import { coalesced } from "../../lib/async";
import { on } from "../../live/events";
import { keepFresh } from "../../live/resource";
import type { Conversation } from "../conversation/conversation";
import type { Timeline, TimelineItem } from "../conversation/timeline";

const NEWEST_PAGE = 10;
const OLDER_PAGE = 100;

type Shown = Pick<Timeline<TimelineItem>, "hasOlder"> & { items: { value?: TimelineItem[] } };

/** The turns of a conversation, without their steps, back to its oldest item in view. They take their places by time. */
export class WorkLog {
  /** Newest first. */
  private readonly turns = signal<Work[]>([]);
  private hasOlder = false;
  readonly fault = signal<Fault>();

  constructor(
    readonly conversation: Conversation,
    private readonly timeline: Shown,
  ) {}

  /** The turns that go above each item, oldest first. Under "" are those below the last, and all that are running. */
  readonly places = computed(() => {
    const items = this.timeline.items.value ?? [];
    const places = new Map<string, Work[]>();
    for (const turn of this.turns.value) {
      const next = turn.endedAt ? items.find(({ at }) => at >= turn.at) : undefined;
      if (next && next === items[0] && this.timeline.hasOlder.value) continue;
      places.set(next?.id ?? "", [turn, ...(places.get(next?.id ?? "") ?? [])]);
    }
    return places;
  });

  /** Reads the newest turns, and whatever else has come into view or may have changed. It never rejects. */
  readonly reload = coalesced(async () => {
    try {
      await this.readNewest();
      while (this.lacksOlder()) {
        const page = await this.read(OLDER_PAGE, this.turns.peek().at(-1)?.id);
        this.hasOlder = page.hasMore;
        this.turns.value = [...this.turns.peek(), ...page.turns];
      }
      this.fault.value = undefined;
    } catch (error) {
      this.fault.value = asFault(error);
    }
  });

  lacksOlder(): boolean {
    const [oldestItem, oldestTurn] = [this.timeline.items.value?.[0], this.turns.peek().at(-1)];
    return this.hasOlder && !!oldestItem && !!oldestTurn && oldestTurn.at > oldestItem.at;
  }

  private async readNewest(): Promise<void> {
    const held = this.turns.peek();
    const { turns, hasMore } = await this.read(NEWEST_PAGE + held.map(({ endedAt }) => endedAt).lastIndexOf(null) + 1);
    // The older ones are kept only where they join on to the page.
    const joint = hasMore ? held.findIndex(({ id }) => id === turns.at(-1)?.id) : -1;
    if (joint < 0) this.hasOlder = hasMore;
    this.turns.value = joint < 0 ? turns : [...turns, ...held.slice(joint + 1)];
  }

  private read(limit: number, before?: string): Promise<ListWorkResponse> {
    const { kind, id } = this.conversation;
    const query = { limit, before, steps: "none" } as const;
    return kind === "rooms"
      ? api.get("/api/rooms/{roomId}/work", { path: { roomId: id }, query })
      : api.get("/api/bots/{botId}/work", { path: { botId: id }, query });
  }
}

export const WorkContext = createContext<WorkLog | undefined>(undefined);

/** Calls `reload` when the work of a bot or a room changes, until the function that it returns is called. */
export const onWork = (id: string, reload: () => unknown) =>
  on("changed", (changed) => changed.kind === "work" && changed.id === id && void reload());

/** A conversation's turns, kept current while the component is shown. */
export function useWorkLog(conversation: Conversation, timeline: Shown): WorkLog {
  const log = useMemo(() => new WorkLog(conversation, timeline), [timeline]);
  useEffect(() => keepFresh(log), [log]);
  useEffect(() => onWork(conversation.id, log.reload), [log]);
  useEffect(() => {
    if (log.lacksOlder()) void log.reload();
  }, [log, timeline.items.value?.[0]?.id]);
  return log;
}

const opened = signal<ReadonlySet<string>>(new Set());

/** Whether a turn or a step is unfolded. It is kept here, since a row is drawn anew when its turn ends. */
export function useUnfolded(key: string): [boolean, () => void] {
  function toggle() {
    const keys = new Set(opened.value);
    if (!keys.delete(key)) keys.add(key);
    opened.value = keys;
  }
  return [opened.value.has(key), toggle];
}
