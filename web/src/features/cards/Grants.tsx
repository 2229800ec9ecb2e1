import { api, path } from "../../api/client";
import type { GetBotResponse } from "../../api/schema";
import { useResource } from "../../live/resource";
import { SwitchField } from "../../ui/form";
import { Group } from "../../ui/Pane";
import { Loaded } from "../../ui/states";
import { toastFault } from "../../ui/toast";
import type { DetailsProps } from "../details/sections";
import { t } from "./text";

export function Grants({ conversation: { id } }: DetailsProps) {
  const saved = useResource<GetBotResponse>(path`/api/bots/${id}?avatar=omit`, { changes: ["bots"] });
  const save = (userRules: boolean) =>
    void api
      .put(path`/api/bots/${id}/grants`, { userRules })
      .catch(toastFault)
      .then(saved.reload);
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
