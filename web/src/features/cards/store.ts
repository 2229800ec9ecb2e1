import { resource } from "../../live/resource";

/** Every card that waits for the owner, oldest first. */
export const openCards = resource("/api/cards", { changes: ["cards"] });
