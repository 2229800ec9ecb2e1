import { texts } from "../lib/i18n";
import { common } from "../ui";

/** Who looks at the screens that the owner's app and the people's share. */
export interface Viewer {
  isOwner: boolean;
  /** Whether a sender's or an author's id is the viewer's. */
  is: (id: string) => boolean;
  /** Whether the viewer may change a room's documents and work surface now. */
  mayEdit: (roomId: string) => boolean;
  /** How many MiB one message can carry. */
  sendLimit: number;
}

/** Each app sets it as it starts, before it draws anything. */
export let viewer: Viewer;

export const setViewer = (who: Viewer) => (viewer = who);

const t = texts({ en: { owner: "Owner" }, ja: { owner: "オーナー" } });

/** What the viewer calls a sender or an author. */
export const nameFor = (id: string, name: string) => (viewer.is(id) ? common.you : id === "user" ? t.owner : name);
