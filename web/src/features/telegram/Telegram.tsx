import { Bot, KeyRound, Link, PowerOff, Send, UserRound } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Telegram as Setup, TelegramCode } from "../../api/schema";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Badge, Button, confirm, Form, Group, Loaded, ProblemAlert, Row, TextField } from "../../ui";
import { Copyable } from "../guests/Copyable";
import { t } from "./text";

interface Props {
  setup: Setup;
  reload: () => Promise<void>;
}

export function Telegram() {
  const found = useResource("/api/telegram", { changes: ["access", "notices"], every: 10_000 });
  return (
    <Loaded from={found}>
      {({ telegram }) =>
        telegram.state === "off" ? (
          <Beginning reload={found.reload} />
        ) : (
          <>
            <ProblemAlert
              of={telegram.problem && { code: telegram.problem.error, message: telegram.problem.message }}
            />
            <Account setup={telegram} reload={found.reload} />
            <TelegramBot setup={telegram} reload={found.reload} />
          </>
        )
      }
    </Loaded>
  );
}

function Beginning({ reload }: Pick<Props, "reload">) {
  return (
    <>
      <p>{t.intro}</p>
      <Group hint={t.privacy}>
        <Row icon={Bot} title={t.botFather} detail={t.botFatherHint} onClick={() => open("https://t.me/BotFather")} />
      </Group>
      <TokenForm done={reload} />
    </>
  );
}

const open = (url: string) => void window.open(url, "_blank", "noopener");

function TokenForm({ done, cancel }: { done: () => Promise<void>; cancel?: () => void }) {
  const [token, setToken] = useState("");
  async function save() {
    await api.put("/api/telegram", { body: { token } });
    await done();
  }
  return (
    <Form onSubmit={save} onCancel={cancel} submitLabel={t.connect}>
      <Group>
        <TextField required type="password" label={t.token} hint={t.tokenHint} value={token} onChange={setToken} />
      </Group>
    </Form>
  );
}

function Account({ setup: { account, pairing, username = "", problem }, reload }: Props) {
  async function pair() {
    await api.post("/api/telegram/code");
    await reload();
  }
  async function unpair(name: string) {
    if (!(await confirm({ title: t.unpairTitle(name), text: t.unpairText, action: t.unpair, danger: true }))) return;
    await api.delete("/api/telegram/account");
    await reload();
  }

  if (pairing) return <Pairing pairing={pairing} username={username} />;
  return (
    <Group title={t.account} hint={t.accountHint}>
      {account ? (
        <Row
          icon={UserRound}
          title={
            <span class="cluster">
              {account.name}
              <Badge tone={problem ? "danger" : "good"}>{problem ? t.troubled : t.paired}</Badge>
            </span>
          }
          detail={account.pairedAt && t.since(dateAndTime(account.pairedAt))}
        >
          <Button small onClick={() => unpair(account.name)}>
            {t.unpair}
          </Button>
        </Row>
      ) : (
        <Row icon={Link} title={t.pair} detail={t.notPaired} onClick={pair} />
      )}
    </Group>
  );
}

function Pairing({ pairing: { code, url, expiresAt }, username }: { pairing: TelegramCode; username: string }) {
  return (
    <>
      <Group title={t.account} hint={t.codeHint(username, expiresAt ? dateAndTime(expiresAt) : "")}>
        <Row icon={Send} title={t.open} detail={t.waiting} onClick={() => open(url)} />
      </Group>
      <Copyable name={t.code} text={code} />
    </>
  );
}

function TelegramBot({ setup, reload }: Props) {
  const [replacing, setReplacing] = useState(false);
  async function replaced() {
    await reload();
    setReplacing(false);
  }
  async function switchOff() {
    const question = { title: t.switchOffTitle, text: t.switchOffText, action: t.switchOffAction, danger: true };
    if (!(await confirm(question))) return;
    await api.delete("/api/telegram");
    await reload();
  }
  return (
    <>
      <Group title={t.bot} hint={t.privacy}>
        <Row icon={Bot} title={`@${setup.username}`} onClick={() => open(`https://t.me/${setup.username}`)} />
        {!replacing && <Row icon={KeyRound} title={t.replaceToken} onClick={() => setReplacing(true)} />}
        <Row icon={PowerOff} title={t.switchOff} onClick={switchOff} />
      </Group>
      {replacing && <TokenForm done={replaced} cancel={() => setReplacing(false)} />}
    </>
  );
}
