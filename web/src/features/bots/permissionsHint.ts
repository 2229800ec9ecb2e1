import { useResource } from "../../live/resource";
import { t } from "./profileText";

/** What a choice of permissions means on this server. Without a sandbox, acting freely means far more. */
export function usePermissionsHint(permissions: "ask" | "auto" | "default", confined = true): string {
  const hasSandbox = useResource("/api/system/sandbox").data.value?.sandbox?.landlock !== 0;
  if (permissions === "auto" && !(hasSandbox && confined)) return t.unconfinedAutoHint;
  if (permissions === "default" && !hasSandbox) return t.askHint;
  return t[`${permissions}Hint`];
}
