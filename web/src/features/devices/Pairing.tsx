import "../setup/setup.css";
import "./devices.css";
import { useEffect, useState } from "preact/hooks";
import { ChoiceField, Loading, optionsOf, ProblemAlert, Toasts } from "../../ui";
import { Copyable } from "../guests/Copyable";
import { fault, linkFault, pair, waiting } from "./pair";
import { t } from "./text";

/** How the `bellteam` command is run in each kind of installation. */
const commands = {
  plain: "bellteam",
  container: "docker compose exec bellteam bellteam",
  service: "sudo -u bellteam bellteam --root /var/lib/bellteam",
};

/** The page of a browser that is not paired. */
export function Pairing() {
  useEffect(() => void pair(), []);
  const code = waiting.value?.code;
  if (!code && !fault.value) return <Loading />;
  return (
    <div class="app">
      <main class="first-run">
        <div class="stack">
          <header>
            <img src="/icon.svg" alt="" width={64} height={64} />
            <h1>{t.pairThis}</h1>
            <p class="muted">{t.pairWhy}</p>
          </header>
          <ProblemAlert tone="warning" of={linkFault.value} />
          <ProblemAlert of={fault.value} />
          {code && <Steps code={code} />}
        </div>
      </main>
      <Toasts />
    </div>
  );
}

function Steps({ code }: { code: string }) {
  const [installation, setInstallation] = useState<keyof typeof commands>("plain");
  return (
    <>
      <div class="pairing-code" role="status">
        <strong translate={false}>{code}</strong>
        <span class="cluster muted small">
          <span class="spinner" />
          {t.waiting}
        </span>
      </div>
      <section class="pairing-way">
        <h2>{t.fromDevice}</h2>
        <p class="muted">{t.fromDeviceHow}</p>
      </section>
      <section class="pairing-way">
        <h2>{t.fromServer}</h2>
        <p class="muted">{t.fromServerHow}</p>
        <ChoiceField
          label={t.installation}
          options={optionsOf(t.installations)}
          value={installation}
          onChange={setInstallation}
        />
        <Copyable name={t.approveCommand} text={`${commands[installation]} device approve ${code}`} />
        <Copyable name={t.linkCommand} text={`${commands[installation]} open --url ${location.origin}`} />
      </section>
    </>
  );
}
