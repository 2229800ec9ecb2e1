import "./context.css";
import type { RefObject } from "preact";
import { lazy } from "../../ui";
import { draftOf } from "../composer/draft";

const CommandList = lazy(() => import("./CommandList"), "CommandList");

/** Offers commands and the bot's skills while the box holds only a slash and a word. It never changes what is sent. */
export function SlashMenu({ botId, box }: { botId: string; box: RefObject<HTMLTextAreaElement | null> }) {
  const typed = /^[/／](\S*)$/.exec(draftOf({ kind: "bots", id: botId }).text.value)?.[1];
  if (typed === undefined) return null;
  return (
    <div class="slash-menu">
      <CommandList botId={botId} box={box} typed={typed.normalize("NFKC").toLowerCase()} />
    </div>
  );
}
