import "./setup.css";
import { ArrowLeft, ChevronRight } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { asFault, type Fault } from "../../api/fault";
import { navigate } from "../../app/router";
import { address } from "../../lib/address";
import { Button, Group, Loaded, ProblemAlert, RetryButton, Row, toastFault } from "../../ui";
import { bots } from "../bots/store";
import { TrustNetwork } from "../devices/TrustNetwork";
import { offersOf, useOffers, type Offer } from "../logins/login";
import { LoginCard } from "../logins/LoginCard";
import { chooseHarness, setup, startGuide } from "./store";
import { t } from "./text";

export function FirstRun() {
  const offers = useOffers();
  const [choosingAgain, setChoosingAgain] = useState(false);
  const [starting, setStarting] = useState(false);
  const [fault, setFault] = useState<Fault>();
  const chosen = choosingAgain ? undefined : setup.data.value?.harness;
  const step = starting ? 2 : chosen ? 1 : 0;

  async function meetGuide() {
    setStarting(true);
    setFault(undefined);
    try {
      const { guideBotId } = await startGuide();
      await bots.reload();
      navigate(address`/bots/${guideBotId ?? ""}`);
      await setup.reload();
    } catch (error) {
      setFault(asFault(error));
      setStarting(false);
    }
  }

  function chooseAgain() {
    setChoosingAgain(true);
    setFault(undefined);
  }

  function content(all: Offer[]) {
    const offer = all.find(({ id }) => id === chosen);
    if (!offer) return <Choice offers={all} onChosen={() => setChoosingAgain(false)} />;
    // A CLI that looks signed in can still fail to start, which a new login may mend.
    const onSignedIn = () => void (!starting && !(fault && offer.refused) && meetGuide());
    return (
      <>
        <ProblemAlert action={<RetryButton onClick={meetGuide} />} of={fault} />
        <div hidden={starting}>
          <LoginCard key={offer.id} offer={{ ...offer, members: 0 }} onSignedIn={onSignedIn} />
        </div>
        <p class="first-run-wait" role="status" hidden={!starting}>
          <span class="spinner" />
          {t.starting}
        </p>
      </>
    );
  }

  if (!setup.data.value) return null;
  return (
    <main class="first-run">
      <div class="stack">
        <header>
          <img src="/icon.svg" alt="" width={64} height={64} />
          <h1>{t.welcome}</h1>
          <p class="muted">{t.pitch}</p>
        </header>
        <ol class="first-run-steps" aria-label={t.steps}>
          {t.stepNames.map((name, index) => (
            <li aria-current={index === step ? "step" : undefined} data-reached={index <= step}>
              {name}
            </li>
          ))}
        </ol>
        <Loaded from={offers}>{(list) => content(offersOf(list))}</Loaded>
        {step === 0 && <TrustNetwork />}
        {!starting && (
          <footer class="cluster">
            {chosen && (
              <Button small variant="quiet" icon={ArrowLeft} onClick={chooseAgain}>
                {t.another}
              </Button>
            )}
            <Button small variant="quiet" onClick={skip}>
              {t.skip}
            </Button>
          </footer>
        )}
      </div>
    </main>
  );
}

async function skip() {
  await api.post("/api/setup/skip");
  await bots.reload();
  navigate("/new/bot");
  await setup.reload();
}

function Choice({ offers, onChosen }: { offers: Offer[]; onChosen: () => void }) {
  const [pending, setPending] = useState("");
  function choose(id: string) {
    if (pending) return;
    setPending(id);
    void chooseHarness(id)
      .then(onChosen, toastFault)
      .finally(() => setPending(""));
  }
  return (
    <section>
      <h2>{t.choose}</h2>
      <Group hint={t.chooseHint}>
        {offers
          .toSorted((a, b) => Number(b.installed) - Number(a.installed))
          .map(({ id, title, installed }) => (
            <Row key={id} title={title} onClick={() => choose(id)}>
              <span class="first-run-presence small" data-installed={installed}>
                {installed ? t.installed : t.notInstalled}
              </span>
              {pending === id ? <span class="spinner" /> : <ChevronRight size={16} class="muted" aria-hidden />}
            </Row>
          ))}
      </Group>
    </section>
  );
}
