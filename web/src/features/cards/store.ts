import { explain, type Problem } from "../../api/fault";
import type { Card } from "../../api/schema";
import { on } from "../../live/events";
import { resource } from "../../live/resource";
import { toast } from "../../ui";
import { t } from "./text";

/** Every card that waits for the owner, oldest first. */
export const openCards = resource("/api/cards", { changes: ["cards"] });

/** Why a card was withdrawn, where the server says. */
export const problemOf = ({ withdrawal }: Card): Problem | undefined =>
  withdrawal && { code: withdrawal.error, message: withdrawal.message };

/** The ids of the cards that were allowed on this page. */
export const allowedHere = new Set<string>();

// A card leaves the inbox as it is answered, so the news that nothing came of it has to follow the owner.
on("item", ({ item: { card } }) => {
  const why = card && problemOf(card);
  if (why && allowedHere.delete(card.id)) toast(`${t.notDone}: ${explain(why)}`, true);
});
