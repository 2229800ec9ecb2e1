import "./signin.css";
import { useEffect, useState } from "preact/hooks";
import { api } from "../../api/client";
import { token } from "../../api/credential";
import { asFault, type Fault } from "../../api/fault";
import { keepFresh } from "../../live/resource";
import { Alert, Button, common, Form, Loaded, Loading, ProblemAlert, RetryButton } from "../../ui";
import { Page } from "../Page";
import type { LinkPreview } from "../schema";
import { account, isSignedIn } from "../session";
import { enter, thisDevice } from "./device";
import { Invitation } from "./Invitation";
import { t } from "./text";

interface Props {
  code: string;
  /** For a link that was pasted on the sign-in page. The page's own address is then where the person wants to go. */
  onBack?: () => void;
  onHasAccount?: () => void;
}

/** Says what a link would do. Opening it uses nothing up, so a chat's preview or a mail scanner does no harm. */
export function LinkPage({ code, onBack, onHasAccount = onBack }: Props) {
  const [link, setLink] = useState<LinkPreview>();
  const [fault, setFault] = useState<Fault>();
  const preview = () =>
    api.post("/api/sign-in/preview", { body: { code, device: thisDevice() } }).then(
      (answer) => setLink(answer.link),
      (error) => setFault(asFault(error)),
    );
  useEffect(() => void preview(), []);
  useEffect(() => (token ? keepFresh(account) : undefined), []);

  if (!link && !fault) return <Loading />;
  if (!link) {
    const hasEnded = fault?.status === 404;
    return (
      <Page title={hasEnded ? t.ended : t.cannotOpen}>
        <ProblemAlert of={fault} action={!hasEnded && <RetryButton onClick={preview} />} />
        {hasEnded && isSignedIn.value && <p>{t.usedByYou}</p>}
        {onBack ? (
          <Button onClick={onBack}>{common.back}</Button>
        ) : (
          <Button href="/">{isSignedIn.value ? t.toRooms : t.signIn}</Button>
        )}
      </Page>
    );
  }
  const page = (signedInAs?: string) =>
    link.kind === "device" ? (
      <DeviceLink {...{ code, signedInAs }} name={link.name} next={onBack ? location.href : "/"} />
    ) : (
      <Invitation {...{ code, link, signedInAs, onHasAccount }} />
    );
  return isSignedIn.value ? <Loaded from={account}>{({ label }) => page(label)}</Loaded> : page();
}

function DeviceLink(props: { code: string; name: string; signedInAs?: string; next: string }) {
  const { code, name, signedInAs, next } = props;

  async function signIn() {
    const { signedIn } = await api.post("/api/sign-in/link", { body: { code, device: thisDevice() } });
    await enter(signedIn.token, next);
  }

  return (
    <Page title={t.signInAs(name)}>
      <Form onSubmit={signIn} submitLabel={t.signIn}>
        <p>{t.deviceMeaning}</p>
        {signedInAs && signedInAs !== name && <Alert tone="warning">{t.replaces(signedInAs)}</Alert>}
      </Form>
    </Page>
  );
}
