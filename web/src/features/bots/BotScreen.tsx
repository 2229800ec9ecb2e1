import { Moon } from "lucide-preact";
import type { GetBotResponse, GetBotScreenResponse } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Explanation } from "../../ui/Explanation";
import { Alert, Badge, Empty, Loaded } from "../../ui/states";
import { Terminal } from "../../ui/Terminal";
import { conversationApi } from "../conversation/conversation";
import type { DetailsProps } from "../details/sections";
import { harnessTitle } from "../harnesses/store";
import { t } from "./profileText";
import { t as words } from "./text";

export function BotScreen({ conversation }: DetailsProps) {
  const url = conversationApi(conversation);
  const view = useResource<GetBotScreenResponse>(`${url}/screen`, { every: 2000 });
  const bot = useResource<GetBotResponse>(`${url}?avatar=omit`, { changes: ["bots"] }).data.value?.bot;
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
          {view.fault.value && (
            <Alert>
              <Explanation of={view.fault.value} />
            </Alert>
          )}
          {online ? (
            <Terminal label={words.screen} text={screen || t.blank} hint={t.screenHint} />
          ) : (
            <Empty icon={Moon} title={t.offline} text={t.offlineHint} />
          )}
          {bot && (
            <p class="muted small verbatim">
              {t.folder}: <code>{bot.project}</code>
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}
