import { api } from "../../api/client";
import { useResource } from "../../live/resource";
import { Group, Loaded, SwitchField } from "../../ui";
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
