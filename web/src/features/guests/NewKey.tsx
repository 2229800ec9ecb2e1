import { InfoDialog } from "../../ui";
import { Copyable, LoopbackWarning } from "./Copyable";
import { t } from "./text";

interface Props {
  name: string;
  secret: string;
  mcpUrl: string;
  onClose: () => void;
}

/** Shows a key this once, with what an agent needs to use it. */
export function NewKey({ name, secret, mcpUrl, onClose }: Props) {
  const command = `claude mcp add --transport http bellman ${mcpUrl} --header "Authorization: Bearer ${secret}"`;
  return (
    <InfoDialog title={t.keyFor(name)} onClose={onClose}>
      <p class="muted">{t.keyOnce}</p>
      <Copyable name={t.key} text={secret} />
      <Copyable name={t.address} text={mcpUrl} />
      <Copyable name={t.claudeCode} text={command} />
      <LoopbackWarning url={mcpUrl} />
    </InfoDialog>
  );
}
