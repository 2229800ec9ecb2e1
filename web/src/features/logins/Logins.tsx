import { Group, Loaded, toastFault } from "../../ui";
import { setup, startGuide } from "../setup/store";
import { Command } from "./Command";
import { offersOf, useOffers, type Offer } from "./login";
import { LoginCard } from "./LoginCard";
import { t } from "./text";

const matters = (offer: Offer) => offer.installed || offer.members > 0;

/** A guide whose first turn met a wrong key has not greeted the owner yet. */
function resumeGuide(offer: Offer) {
  const { phase, complete, harness } = setup.data.value ?? {};
  if (phase === "ready" && !complete && harness === offer.id && !offer.refused) startGuide().catch(toastFault);
}

export function Logins() {
  return (
    <Loaded from={useOffers()}>
      {(list) => {
        const offers = offersOf(list);
        const absent = offers.filter((offer) => !matters(offer));
        return (
          <>
            <p class="muted small">{t.hint}</p>
            {offers.filter(matters).map((offer) => (
              <LoginCard key={offer.id} offer={offer} onSignedIn={() => resumeGuide(offer)} />
            ))}
            {absent.length > 0 && (
              <Group title={t.notInstalledGroup}>
                {absent.map((offer) => (
                  <div class="row login-absent">
                    <span>{offer.title}</span>
                    <Command text={offer.installCommand} />
                  </div>
                ))}
              </Group>
            )}
            <p class="muted small">{t.addedHint}</p>
          </>
        );
      }}
    </Loaded>
  );
}
