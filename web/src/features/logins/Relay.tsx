import { ExternalLink } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Auth } from "../../api/schema";
import { Alert, Button, common, CopyButton, Form, TextField } from "../../ui";
import type { Login } from "./login";
import { t } from "./text";

const KEYS = { Up: "↑", Down: "↓", Tab: "Tab", Enter: "Enter" };

/** An official login under way: the provider's page, and a code that goes one way or the other. */
export function Relay({ auth, login }: { auth: Auth; login: Login }) {
  return (
    <>
      {auth.url && (
        <div class="login-step stack">
          <p>{t.openStep(new URL(auth.url).host)}</p>
          <div class="cluster">
            <a class="button button-primary" href={auth.url} target="_blank" rel="noreferrer">
              <ExternalLink size={18} aria-hidden />
              {t.open}
            </a>
            <CopyButton text={auth.url} label={t.copyLink} />
          </div>
        </div>
      )}
      {auth.user_code && (
        <div class="login-step stack">
          <p>{t.codeStep}</p>
          <div class="cluster">
            <code class="login-code">{auth.user_code}</code>
            <CopyButton text={auth.user_code} label={t.copyCode} />
          </div>
        </div>
      )}
      {auth.message && (
        <Alert tone="warning">
          <p class="verbatim">{auth.message}</p>
        </Alert>
      )}
      {auth.input_required ? (
        <Answer auth={auth} login={login} />
      ) : (
        <div class="login-waiting">
          <span class="spinner" />
          <p class="muted small" role="status">
            {t.waiting}
          </p>
          <Button onClick={login.cancel}>{common.cancel}</Button>
        </div>
      )}
    </>
  );
}

function Answer({ auth, login }: { auth: Auth; login: Login }) {
  const [text, setText] = useState("");
  return (
    <Form
      onSubmit={() => login.answer({ text }).then(() => setText(""))}
      submitLabel={t.submit}
      onCancel={login.cancel}
    >
      <TextField label={auth.url ? t.pasteStep : t.answerStep} value={text} onChange={setText} required />
      {!auth.text_only && (
        <div class="cluster" role="group" aria-label={t.keys}>
          {Object.entries(KEYS).map(([key, face]) => (
            <Button small aria-label={key} onClick={() => login.answer({ key })}>
              {face}
            </Button>
          ))}
        </div>
      )}
    </Form>
  );
}
