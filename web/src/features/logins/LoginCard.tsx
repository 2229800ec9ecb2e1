import "./logins.css";
import { KeyRound, LogIn, RotateCw } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { Auth } from "../../api/schema";
import { Alert, Badge, Button, confirm, Form, ProblemAlert, TextField, toast, type Tone } from "../../ui";
import { Command } from "./Command";
import { useLogin, type Login, type Offer } from "./login";
import { Relay } from "./Relay";
import { t } from "./text";

interface Props {
  offer: Offer;
  /** Called whenever the CLI turns out to be signed in. */
  onSignedIn?: () => void;
}

/** Where one CLI stands with its login, and each way to sign it in. */
export function LoginCard({ offer, onSignedIn }: Props) {
  const login = useLogin(offer.id);
  const { auth, fault } = login;
  const signedIn = auth?.status === "authenticated";
  useEffect(() => void (signedIn && onSignedIn?.()), [signedIn, offer.refused]);
  const [givingKey, setGivingKey] = useState(false);
  const [tone, standing] = standingOf(offer, auth);

  return (
    <section class="group-card login stack" aria-label={offer.title}>
      <header>
        <h3>{offer.title}</h3>
        {offer.members > 0 && <span class="muted small">{t.members(offer.members)}</span>}
        <span role="status">
          <Badge tone={tone}>{standing}</Badge>
        </span>
      </header>
      <ProblemAlert of={fault} />
      {!offer.installed ? (
        <Install offer={offer} login={login} />
      ) : givingKey ? (
        <KeyForm login={login} onClose={() => setGivingKey(false)} />
      ) : auth?.running ? (
        <>
          <Relay auth={auth} login={login} />
          {offer.takesKey && (
            <footer>
              <Button small variant="quiet" icon={KeyRound} onClick={() => setGivingKey(true)}>
                {t.useKey}
              </Button>
            </footer>
          )}
        </>
      ) : (
        (auth ?? fault) && <Ways offer={offer} login={login} onKey={() => setGivingKey(true)} />
      )}
    </section>
  );
}

function standingOf(offer: Offer, auth?: Auth | null): [Tone, string] {
  if (!offer.installed) return ["neutral", t.notInstalled];
  if (!auth) return ["neutral", t.checking];
  if (auth.running) return ["neutral", t.signingIn];
  if (auth.status === "failed") return ["warning", t.unknown];
  if (auth.status !== "authenticated") return [offer.members > 0 ? "warning" : "neutral", t.signedOut];
  return offer.refused ? ["danger", t.refused] : ["good", offer.hasKey ? t.usesKey : t.signedIn];
}

function CheckAgain({ login }: { login: Login }) {
  return (
    <div class="cluster">
      <Button small icon={RotateCw} onClick={login.cancel}>
        {t.checkAgain}
      </Button>
    </div>
  );
}

function Install({ offer, login }: { offer: Offer; login: Login }) {
  return (
    <div class="login-step stack">
      <p>{t.installHint(offer.title)}</p>
      <Command text={offer.installCommand} />
      <CheckAgain login={login} />
    </div>
  );
}

function Ways({ offer, login, onKey }: { offer: Offer; login: Login; onKey: () => void }) {
  const status = login.auth?.status;
  const nothingToLose = status === "blocked" || offer.refused;
  async function start() {
    const question = { title: t.warningTitle(offer.title), text: t.warning(offer.title), action: t.signInAgain };
    if (!offer.startWarning || nothingToLose || (await confirm(question))) await login.start();
  }

  return (
    <>
      {status === "failed" && <ProblemAlert of={{ code: "LOGIN_FAILED", message: login.auth?.message ?? "" }} />}
      {status === "authenticated" && offer.refused && <Alert tone="warning">{t.refusedHint}</Alert>}
      <div class="cluster">
        {offer.relayed && (
          <Button
            variant={status === "authenticated" && !offer.refused ? "plain" : "primary"}
            icon={LogIn}
            onClick={start}
          >
            {status === "authenticated" && !offer.hasKey ? t.signInAgain : t.signIn}
          </Button>
        )}
        {offer.takesKey && (
          <Button icon={KeyRound} onClick={onKey}>
            {offer.hasKey ? t.replaceKey : t.useKey}
          </Button>
        )}
        {offer.hasKey && (
          <Button variant="quiet" onClick={login.removeKey}>
            {t.removeKey}
          </Button>
        )}
      </div>
      <details open={!offer.relayed && status !== "authenticated"}>
        <summary class="muted small">{t.terminal}</summary>
        <div class="login-step stack">
          <p class="small">{t.terminalHint}</p>
          <Command text={offer.loginCommand} />
          <CheckAgain login={login} />
        </div>
      </details>
    </>
  );
}

function KeyForm({ login, onClose }: { login: Login; onClose: () => void }) {
  const [key, setKey] = useState("");
  async function save() {
    await login.saveKey(key);
    toast(t.keySaved);
    onClose();
  }
  return (
    <Form onSubmit={save} submitLabel={t.saveKey} onCancel={onClose}>
      <TextField type="password" label={t.key} hint={t.keyHint} value={key} onChange={setKey} required />
    </Form>
  );
}
