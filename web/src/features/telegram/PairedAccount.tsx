import { Send } from "lucide-preact";
import { useResource } from "../../live/resource";
import { Group, Row } from "../../ui";

/** Among all that is let in as the owner. */
export function PairedAccount() {
  const account = useResource("/api/telegram", { changes: ["access"] }).data.value?.telegram.account;
  return account ? (
    <Group title="Telegram">
      <Row icon={Send} title={account.name} href="/settings/telegram" />
    </Group>
  ) : null;
}
