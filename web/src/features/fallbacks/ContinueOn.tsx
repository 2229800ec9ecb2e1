import { api } from "../../api/client";
import type { LoginOffer, Subscription } from "../../api/schema";
import { Button } from "../../ui";
import { harnessTitle } from "../harnesses/store";
import { useLogin, useOffers } from "../logins/login";
import { t } from "./text";

/** Offers the other CLIs that are signed in to the bots that wait for a plan's limit. */
export function ContinueOn({ plan, plans }: { plan: Subscription; plans: Subscription[] }) {
  const offers = useOffers().data.value?.harnesses ?? [];
  if (plan.continueOn) return <p>{t.continuesOn(harnessTitle(plan.continueOn))}</p>;
  const isSpent = (id: string) => plans.some(({ harness, limitedUntil }) => harness === id && limitedUntil);
  const others = offers.filter(
    ({ id, installed, refused }) => id !== plan.harness && installed && !refused && !isSpent(id),
  );
  return (
    <p class="notice-meta">
      {others.map((offer) => (
        <ContinueButton key={offer.id} harness={plan.harness} offer={offer} />
      ))}
    </p>
  );
}

function ContinueButton({ harness, offer }: { harness: string; offer: LoginOffer }) {
  if (useLogin(offer.id).auth?.status !== "authenticated") return null;
  const go = () => api.post("/api/usage/limits/{harness}/continue", { path: { harness }, body: { on: offer.id } });
  return (
    <Button small onClick={go}>
      {t.continueOn(offer.title)}
    </Button>
  );
}
