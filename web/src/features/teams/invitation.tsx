// An invitation looks the same whether it is to a team or to a room.
import { Ticket } from "lucide-preact";
import { dateAndTime } from "../../lib/time";
import { Button, common, CopyButton, InfoDialog, Row } from "../../ui";
import { Copyable, LoopbackWarning } from "../guests/Copyable";
import { t } from "./text";

interface RowProps {
  url: string;
  expiresAt: string;
  /** What it gives, such as the role. */
  terms: string;
  withdraw: () => Promise<void>;
}

export function InvitationRow({ url, expiresAt, terms, withdraw }: RowProps) {
  return (
    <Row icon={Ticket} title={t.invitation} detail={`${terms} · ${t.until(dateAndTime(expiresAt))}`}>
      <CopyButton text={url} label={`${common.copy}: ${t.link}`} />
      <Button small onClick={withdraw}>
        {t.withdraw}
      </Button>
    </Row>
  );
}

export function InvitationLink({ link, onClose }: { link: string; onClose: () => void }) {
  return (
    <InfoDialog title={t.invitation} onClose={onClose}>
      <p class="muted">{t.linkHint}</p>
      <Copyable name={t.link} text={link} />
      <LoopbackWarning url={link} />
    </InfoDialog>
  );
}
