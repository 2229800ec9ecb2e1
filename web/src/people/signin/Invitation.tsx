import { Eye, EyeOff, UserRound } from "lucide-preact";
import { api } from "../../api/client";
import { navigate } from "../../app/router";
import { roleName, roleSummary } from "../../features/guests/text";
import { t as teams } from "../../features/teams/text";
import { address } from "../../lib/address";
import { useResource } from "../../live/resource";
import { Alert, Button, Form, Group, Loaded, Row } from "../../ui";
import { Page } from "../Page";
import type { LinkPreview } from "../schema";
import { maySignUp, Providers, SignUp } from "./SignUp";
import { t } from "./text";

interface Props {
  code: string;
  link: LinkPreview;
  signedInAs?: string;
  onHasAccount?: () => void;
}

export function Invitation(props: Props) {
  const { code, link, signedInAs } = props;
  const isTeam = link.kind === "team";

  async function accept() {
    const { roomId } = await api.post("/api/invitations/accept", { body: { code } });
    navigate(address`/rooms/${roomId}`, { replace: true });
  }

  const inviter = link.invitedBy === "owner" ? t.theOwner : link.invitedBy;
  return (
    <Page title={link.name}>
      <p class="signin-lead">{isTeam ? t.invitesToTeam(inviter) : t.invitesToRoom(inviter)}</p>
      <Group>
        <Row
          icon={UserRound}
          title={t.role(isTeam ? (teams.roles[link.role] ?? link.role) : roleName(link.role))}
          detail={isTeam ? t.inTeam : roleSummary(link.verbs)}
        />
        {link.history ? (
          <Row icon={Eye} title={t.shared} detail={t.sharedDetail} />
        ) : (
          <Row icon={EyeOff} title={t.notShared} detail={t.notSharedDetail} />
        )}
      </Group>
      {signedInAs ? (
        <Form onSubmit={accept} submitLabel={t.joinAs(signedInAs)}>
          {null}
        </Form>
      ) : (
        <WaysIn {...props} />
      )}
    </Page>
  );
}

function WaysIn({ code, link, onHasAccount }: Props) {
  const found = useResource("/api/sign-in");
  return (
    <Loaded from={found}>
      {(options) => (
        <>
          {link.takesNewcomers || maySignUp(options) ? (
            <SignUp code={code} submitLabel={t.join} />
          ) : (
            <Alert tone="warning">{t.needsAccount}</Alert>
          )}
          <Providers options={options} />
          <Button variant="quiet" onClick={onHasAccount}>
            {t.haveAccount}
          </Button>
        </>
      )}
    </Loaded>
  );
}
