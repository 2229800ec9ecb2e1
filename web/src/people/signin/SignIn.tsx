import { replaceToken } from "../../api/credential";
import { Fault } from "../../api/fault";
import { texts } from "../../lib/i18n";
import { Form, Group, TextField, useFields } from "../../ui";
import { Page } from "../Page";

const t = texts({
  en: { signIn: "Sign in", key: "Key", invalid: "This key is not valid. Check it, or ask for a new one." },
  ja: { signIn: "ログイン", key: "キー", invalid: "このキーは使えません。確かめるか、新しいキーをもらってください。" },
});

/** Stands in for any screen that needs an account. Signing in loads the same address again. */
export function SignIn() {
  const { values, bind } = useFields({ key: "" });

  async function signIn() {
    const key = encodeURIComponent(values.key.trim());
    const answer = await fetch("/account", { headers: { Authorization: `Bearer ${key}` } }).catch(() => undefined);
    if (!answer?.ok) throw answer?.status === 401 ? new Fault("KEY", t.invalid) : new Fault("UNREACHABLE");
    replaceToken(key);
  }

  return (
    <Page title="BellTeam">
      <Form onSubmit={signIn} submitLabel={t.signIn} keepsDraft>
        <Group>
          <TextField required type="password" label={t.key} {...bind("key")} />
        </Group>
      </Form>
    </Page>
  );
}
