import type { Subscription } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { harnessTitle } from "../harnesses/store";
import { t } from "./text";

export const titleOf = (harness: string, model?: string) => harnessTitle(harness) + (model ? ` (${model})` : "");

/** The limits that a plan has reached, in words. That of the whole plan has no model. */
export function limitsOf({ harness, limitedUntil, resetUnknown, modelLimits = [] }: Subscription) {
  return [{ model: "", limitedUntil, resetUnknown }, ...modelLimits].flatMap((limit) => {
    if (!limit.limitedUntil) return [];
    const detail = (limit.resetUnknown ? t.retried : t.limited)(dateAndTime(limit.limitedUntil));
    return { model: limit.model, title: titleOf(harness, limit.model), detail };
  });
}
