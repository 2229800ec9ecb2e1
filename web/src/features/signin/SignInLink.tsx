import "./signin.css";
import type { CreateSignInLinkResponse } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { InfoDialog } from "../../ui";
import { Copyable, LoopbackWarning } from "../guests/Copyable";
import { t } from "./text";

interface Props {
  title: string;
  hint: string;
  link: CreateSignInLinkResponse;
  onClose: () => void;
}

/** A link that signs one browser in, to scan or to copy. */
export function SignInLink({ title, hint, link: { url, qrCode, expiresAt }, onClose }: Props) {
  return (
    <InfoDialog title={title} onClose={onClose}>
      <p class="muted">{hint}</p>
      <img class="qr-code" src={qrCode} alt={t.qrCode} width={220} height={220} />
      <Copyable name={t.link} text={url} />
      <p class="muted small">{t.worksUntil(dateAndTime(expiresAt))}</p>
      <LoopbackWarning url={url} />
    </InfoDialog>
  );
}
