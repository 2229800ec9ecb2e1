import { Moon } from "lucide-preact";
import { useResource } from "../../live/resource";
import { Badge, Empty, Loaded, ProblemAlert, Terminal } from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { harnessTitle } from "../harnesses/store";
import { t } from "./profileText";
import { t as words } from "./text";

export function BotScreen({ conversation }: ConversationProps) {
  const path = { botId: conversation.id };
  const view = useResource("/api/bots/{botId}/screen", { path, every: 2000 });
  const profile = useResource("/api/bots/{botId}", { path, query: { avatar: "omit" }, changes: ["bots"] });
  const bot = profile.data.value?.bot;
  return (
    <Loaded from={view}>
      {({ online, screen }) => (
        <>
          {bot && (
            <div class="cluster">
              <Badge>{harnessTitle(bot.harness)}</Badge>
              <Badge>{t.driver(bot.driver)}</Badge>
            </div>
          )}
          <ProblemAlert of={view.fault.value} />
          {online ? (
            <Terminal label={words.screen} text={screen || t.blank} hint={t.screenHint} />
          ) : (
            <Empty icon={Moon} title={t.offline} text={t.offlineHint} />
          )}
          {bot && (
            <p class="muted small verbatim">
              {t.folder}: <code>{bot.folder}</code>
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}
