import { Plus } from "lucide-preact";
import { bots } from "../features/bots/store";
import { Button, Empty } from "../ui";
import { t } from "./text";

export function Welcome() {
  const team = bots.data.value?.bots;
  const logo = <img src="/icon.svg" alt="" width={76} height={76} />;
  if (!team) return null;
  if (team.length > 0) return <Empty picture={logo} title={t.choose} text={t.chooseHint} />;
  return (
    <Empty picture={logo} title={t.welcome} text={t.firstBot}>
      <Button variant="primary" icon={Plus} href="/new/bot">
        {t.createFirst}
      </Button>
    </Empty>
  );
}
