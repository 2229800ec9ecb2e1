import type { ListCardsResponse } from "../../api/schema";
import { resource } from "../../live/resource";

/** Every card that waits for the owner, oldest first. */
export const openCards = resource<ListCardsResponse>("/api/cards", { changes: ["cards"] });
