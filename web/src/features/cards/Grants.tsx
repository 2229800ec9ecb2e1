import { api } from "../../api/client";
import { useResource } from "../../live/resource";
import { SwitchField } from "../../ui/form";
import { Group } from "../../ui/Pane";
import { Loaded } from "../../ui/states";
import type { ConversationProps } from "../conversation/conversation";
import { t } from "./text";

export function Grants({ conversation: { id } }: ConversationProps) {
  const path = { botId: id };
  const saved = useResource("/api/bots/{botId}", { path, query: { avatar: "omit" }, changes: ["bots"] });
  const save = (userRules: boolean) =>
    api.put("/api/bots/{botId}/grants", { path, body: { userRules } }).finally(() => void saved.reload());
  return (
    <Loaded from={saved}>
      {({ bot }) => (
        <Group>
          <SwitchField label={t.userRules} hint={t.userRulesHint} value={!!bot?.grants?.userRules} onChange={save} />
        </Group>
      )}
    </Loaded>
  );
}
