import { GitBranch } from "lucide-preact";
import { useRef } from "preact/hooks";
import { api } from "../../api/client";
import { navigate } from "../../app/router";
import { address } from "../../lib/address";
import { BackButton, Button, Pane } from "../../ui";
import { t as history } from "../history/text";
import { BotForm, type BotFields } from "./BotForm";
import { rarestColor } from "./colors";
import { t as profile } from "./profileText";
import { bots, suggestedHarness } from "./store";
import { t } from "./text";

export function NewBot() {
  // The suggestions follow the team. They must not change for a second try, when the team may have this bot already.
  const tried = useRef<BotFields>(undefined);
  const blank: BotFields = tried.current ?? {
    name: "",
    position: "",
    role: "",
    avatar: "",
    profileText: "",
    personality: "",
    speechStyle: "",
    model: "",
    reasoningEffort: "",
    permissions: "default",
    color: rarestColor(),
    harness: suggestedHarness(),
  };

  async function create(edits: Partial<BotFields>) {
    tried.current = blank;
    const { permissions, ...fields } = { ...blank, ...edits };
    const body = permissions === "default" ? fields : { ...fields, permissions };
    const { bot } = await api.post("/api/bots", { body });
    await bots.reload();
    navigate(address`/bots/${bot?.id ?? ""}`, { replace: true });
  }

  const clone = (
    <Button small variant="quiet" icon={GitBranch} href="/new/clone">
      {history.cloneLink}
    </Button>
  );
  return (
    <Pane title={t.newBot} lead={<BackButton to="/" phoneOnly />} actions={clone}>
      <BotForm saved={blank} onSubmit={create} submitLabel={profile.create} />
    </Pane>
  );
}
