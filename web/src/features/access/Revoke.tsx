import { Button } from "../../ui";
import { t } from "./text";

export function Revoke({ what, onClick }: { what: string; onClick: () => unknown }) {
  return (
    <Button small aria-label={t.revokeThis(what)} onClick={onClick}>
      {t.revoke}
    </Button>
  );
}
