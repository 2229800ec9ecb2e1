import { wordsOf } from "../../api/fault";
import type { Item } from "../../api/schema";
import { t } from "./text";

/** What an item says that is an error in place of a bot's words. */
export function errorText({ reason = "", message, seatId }: Pick<Item, "reason" | "message" | "seatId">): string {
  if (reason === "STOPPED") return seatId ? t.extraSeatStopped : t.stopped;
  const { sentence, particulars } = wordsOf({ code: reason, message });
  return particulars ? `${sentence}\n\n${particulars}` : sentence;
}
