import { resource } from "../../live/resource";

export const harnesses = resource("/api/harnesses", { changes: ["harnesses"] });

/** The id stands in until the list has come, and for an agent that has been removed. */
export const harnessTitle = (id: string) => harnesses.data.value?.harnesses.find((one) => one.id === id)?.title ?? id;
