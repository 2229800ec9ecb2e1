import { LogIn } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { CreateSignInLinkResponse } from "../../api/schema";
import { Dialog, Form, IconButton, SwitchField } from "../../ui";
import { SignInLink } from "./SignInLink";
import { t } from "./text";

/** The owner's button for a person who has no device that is signed in. */
export function LetBackIn({ label }: { label: string }) {
  const [asking, setAsking] = useState(false);
  const [revokeAll, setRevokeAll] = useState(false);
  const [link, setLink] = useState<CreateSignInLinkResponse>();
  const title = t.linkFor(label);

  function close() {
    setAsking(false);
    setRevokeAll(false);
  }

  async function create() {
    setLink(await api.post("/api/keys/{label}/links", { path: { label }, body: { revokeAll } }));
    close();
  }

  return (
    <>
      <IconButton small icon={LogIn} label={title} onClick={() => setAsking(true)} />
      {asking && (
        <Dialog title={title} onClose={close}>
          <Form onSubmit={create} submitLabel={t.makeLink} onCancel={close}>
            <p class="muted">{t.linkMeaning}</p>
            <SwitchField label={t.revokeAll} hint={t.revokeAllHint} value={revokeAll} onChange={setRevokeAll} />
          </Form>
        </Dialog>
      )}
      {link && <SignInLink title={title} hint={t.giveOnlyTo(label)} link={link} onClose={() => setLink(undefined)} />}
    </>
  );
}
