import { explain } from "../../api/fault";
import type { Notice } from "../../api/schema";
import { useResource } from "../../live/resource";
import { ContinueOn } from "../fallbacks/ContinueOn";
import { limitsOf } from "./limits";

/** Says when work goes on, in the owner's language, and keeps up when that time moves. */
export function LimitNotice({ notice }: { notice: Notice }) {
  const [, harness, ...model] = notice.topic.split("/");
  const { data } = useResource("/api/usage", { query: { days: 1 }, changes: ["control"] });
  const plans = data.value?.subscriptions ?? [];
  const plan = plans.find((each) => each.harness === harness);
  const limit = plan && limitsOf(plan).find((each) => each.model === model.join("/"));
  return (
    <>
      <p>{limit ? `${limit.title}: ${limit.detail}` : explain(notice)}</p>
      {limit && <ContinueOn plan={plan} plans={plans} />}
    </>
  );
}
