import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { asFault } from "../../api/fault";
import { address } from "../../lib/address";
import { Button, Form, Group, TextField, toastFault } from "../../ui";
import type { GetSignInOptionsResponse as Options } from "../schema";
import { enter, thisDevice } from "./device";
import { goToProvider, newcomer } from "./provider";
import { t } from "./text";

/** Whether the visitor can make an account on no invitation's word. */
export const maySignUp = ({ signUp }: Options) => signUp === "anyone" || (signUp === "providers" && !!newcomer.value);

/** Asks for a name and makes the account. With an invitation's code it also joins. */
export function SignUp({ code, submitLabel }: { code?: string; submitLabel: string }) {
  const [name, setName] = useState(newcomer.value?.name ?? "");

  async function signUp() {
    const body = { code, name, device: thisDevice(), proof: newcomer.value?.proof };
    try {
      const { signedIn, roomId } = await api.post("/api/sign-in/account", { body });
      // A client that waits for consent comes before the room.
      const stays = !roomId || location.pathname === "/authorize";
      await enter(signedIn.token, stays ? location.href : address`/rooms/${roomId}`);
    } catch (error) {
      if (asFault(error).code !== "PROOF_EXPIRED") throw error;
      newcomer.value = undefined; // The providers' buttons come back, and this form may go.
      toastFault(error);
    }
  }

  return (
    <Form onSubmit={signUp} submitLabel={submitLabel} keepsDraft>
      <Group>
        <TextField required label={t.name} hint={t.nameHint} value={name} onChange={setName} />
      </Group>
    </Form>
  );
}

/** A button for each provider, unless the visitor has just come from one. */
export function Providers({ options }: { options: Options }) {
  if (newcomer.value || options.providers.length === 0) return null;
  return (
    <div class="signin-providers">
      {options.providers.map(({ id, name }) => (
        <Button key={id} onClick={() => goToProvider(id, "signIn")}>
          {t.continueWith(name)}
        </Button>
      ))}
    </div>
  );
}
