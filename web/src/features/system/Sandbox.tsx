import { texts } from "../../lib/i18n";
import { useResource } from "../../live/resource";
import { Badge, Group, Row } from "../../ui";

const t = texts({
  en: {
    title: "Sandbox",
    hint: "It keeps each bot to its own folder and to what you have given it.",
    confined: "Bots are confined",
    unconfined: "Bots are not confined",
    gaps: {
      everything:
        "This system has no Landlock, which takes Linux 6.1. A bot’s commands can read every secret and act as you, so new bots ask first.",
      signals: "A bot can still end this server’s processes. Linux 6.12 stops that.",
      unix_sockets:
        "A bot may open no Unix socket, unless you allow it or Aiterm runs it. It then reaches other programs’ sockets too. Linux 7.1 keeps it to its own.",
    },
  },
  ja: {
    title: "サンドボックス",
    hint: "各Botが触れられるのは、自分のフォルダと、あなたが許可したものだけです。",
    confined: "Botは隔離されています",
    unconfined: "Botは隔離されていません",
    gaps: {
      everything:
        "このシステムにはLandlock（Linux 6.1以降）がありません。Botのコマンドはすべての秘密情報を読み、あなたとして操作できるため、新しいBotは先に確認します。",
      signals: "Botはこのサーバーのプロセスを終了できます。Linux 6.12以降では防げます。",
      unix_sockets:
        "Unixソケットを使えるのは、許可したBotとAitermで動くBotだけです。そのBotはほかのプログラムのソケットにも接続できます。Linux 7.1以降では自分のものに限られます。",
    },
  },
});

export function Sandbox() {
  const sandbox = useResource("/api/system/sandbox").data.value?.sandbox;
  if (!sandbox) return null;
  const { landlock, gaps } = sandbox;
  return (
    <Group title={t.title} hint={landlock ? t.hint : undefined}>
      <Row title={landlock ? t.confined : t.unconfined}>
        {landlock > 0 && <Badge tone={gaps.length > 0 ? "warning" : "good"}>Landlock {landlock}</Badge>}
      </Row>
      {gaps.map((gap) => (
        <Row key={gap} title={<span class="small">{t.gaps[gap]}</span>} />
      ))}
    </Group>
  );
}
