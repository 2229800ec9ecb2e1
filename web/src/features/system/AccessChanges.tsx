import { useState } from "preact/hooks";
import type { AccessChange } from "../../api/schema";
import { texts } from "../../lib/i18n";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Button, Group, Row } from "../../ui";
import { botById } from "../bots/store";

const t = texts({
  en: {
    title: "Changes to access",
    hint: "Who may come in, and what each bot may reach.",
    none: "Nothing has changed yet.",
    older: "Older",
    newest: "Newest",
    deletedBot: "A deleted bot",
    by: (device: string) => `on ${device}`,
  },
  ja: {
    title: "アクセスの変更履歴",
    hint: "誰が接続できるか、各Botが何に触れられるかの変更です。",
    none: "変更はまだありません。",
    older: "以前の変更",
    newest: "最新",
    deletedBot: "削除されたBot",
    by: (device) => `${device}から`,
  },
});

/** For each right, what to say when it is given and when it is taken away. */
type Sentences = Record<NonNullable<AccessChange["right"]>, (subject: string, bot: string) => [string, string]>;

const sentences = texts<Sentences>({
  en: {
    device: (name) => [`${name} was paired`, `${name} was removed`],
    token: (label) => [`The token “${label}” was created`, `The token “${label}” was revoked`],
    telegram: (name) => [`The Telegram account ${name} was paired`, `The Telegram account ${name} was unpaired`],
    network: () => ["Every device on the network is trusted", "The network is no longer trusted"],
    cloudflare: () => ["Cloudflare Access was switched on or changed", "Cloudflare Access is off"],
    reading: (folder, bot) => [`${bot} may read ${folder}`, `${bot} may no longer read ${folder}`],
    writing: (folder, bot) => [`${bot} may write to ${folder}`, `${bot} may no longer write to ${folder}`],
    secret: (name, bot) => [`${bot} may read the secret “${name}”`, `${bot} may no longer read the secret “${name}”`],
    chat: (other, bot) => [
      `${bot} may read your chat with ${other}`,
      `${bot} may no longer read your chat with ${other}`,
    ],
    tools: (_, bot) => [`${bot} may change the shared tools`, `${bot} may no longer change the shared tools`],
    server: (_, bot) => [`${bot} has full access to this server`, `${bot} is back in its sandbox`],
    sockets: (_, bot) => [`${bot} may open Unix sockets`, `${bot} may no longer open Unix sockets`],
    mcp: (name, bot) => [`${bot} was given the MCP server ${name}`, `${bot} no longer has the MCP server ${name}`],
    commands: (prefix, bot) => [`${bot} may run “${prefix}” without asking`, `${bot} has to ask again for “${prefix}”`],
    edits: (project, bot) => [
      `${bot} may edit ${project} without asking`,
      `${bot} has to ask again to edit ${project}`,
    ],
    mcp_tool: (tool, bot) => [`${bot} may call ${tool} without asking`, `${bot} has to ask again to call ${tool}`],
    auto: (_, bot) => [`${bot} works without asking`, `${bot} asks before it acts`],
    rules: (_, bot) => [`${bot} may change the user rules`, `${bot} may no longer change the user rules`],
  },
  ja: {
    device: (name) => [`${name}をペアリングしました`, `${name}を解除しました`],
    token: (label) => [`トークン「${label}」を作成しました`, `トークン「${label}」を無効にしました`],
    telegram: (name) => [`Telegramの${name}をペアリングしました`, `Telegramの${name}を解除しました`],
    network: () => ["ネットワーク上のすべての端末を信頼しました", "ネットワークの信頼をやめました"],
    cloudflare: () => ["Cloudflare Accessを有効化または変更しました", "Cloudflare Accessは無効です"],
    reading: (folder, bot) => [
      `${bot}に ${folder} の読み取りを許可しました`,
      `${bot}の ${folder} の読み取りを取り消しました`,
    ],
    writing: (folder, bot) => [
      `${bot}に ${folder} への書き込みを許可しました`,
      `${bot}の ${folder} への書き込みを取り消しました`,
    ],
    secret: (name, bot) => [`${bot}に秘密情報「${name}」を許可しました`, `${bot}の秘密情報「${name}」を取り消しました`],
    chat: (other, bot) => [
      `${bot}に${other}との会話の閲覧を許可しました`,
      `${bot}の${other}との会話の閲覧を取り消しました`,
    ],
    tools: (_, bot) => [`${bot}に共有ツールの変更を許可しました`, `${bot}の共有ツールの変更を取り消しました`],
    server: (_, bot) => [`${bot}にサーバー全体へのアクセスを許可しました`, `${bot}をサンドボックスに戻しました`],
    sockets: (_, bot) => [`${bot}にUnixソケットを許可しました`, `${bot}のUnixソケットを取り消しました`],
    mcp: (name, bot) => [`${bot}にMCPサーバー ${name} を設定しました`, `${bot}のMCPサーバー ${name} を削除しました`],
    commands: (prefix, bot) => [
      `${bot}に「${prefix}」を常に許可しました`,
      `${bot}の「${prefix}」の許可を取り消しました`,
    ],
    edits: (project, bot) => [
      `${bot}に ${project} の編集を常に許可しました`,
      `${bot}の ${project} の編集の許可を取り消しました`,
    ],
    mcp_tool: (tool, bot) => [`${bot}に ${tool} を常に許可しました`, `${bot}の ${tool} の許可を取り消しました`],
    auto: (_, bot) => [`${bot}は確認せずに作業します`, `${bot}は作業の前に確認します`],
    rules: (_, bot) => [`${bot}にユーザールールの変更を許可しました`, `${bot}のユーザールールの変更を取り消しました`],
  },
});

const nameOf = (botId: string) => botById(botId)?.name ?? t.deletedBot;

function sentence({ right = "device", granted, subject = "", botId = "" }: AccessChange): string {
  const [given, takenAway] = sentences[right](right === "chat" ? nameOf(subject) : subject, nameOf(botId));
  return granted ? given : takenAway;
}

export function AccessChanges() {
  const [before, setBefore] = useState("");
  const page = useResource("/api/access-changes", { query: { before }, changes: ["access"] }).data.value;
  if (!page) return null;
  const { changes, hasMore } = page;
  return (
    <Group title={t.title} hint={t.hint}>
      {changes.length === 0 && <Row title={t.none} />}
      {changes.map((change) => (
        <Row
          key={change.id}
          title={sentence(change)}
          detail={[change.at && dateAndTime(change.at), change.device && t.by(change.device)]
            .filter(Boolean)
            .join(" · ")}
        />
      ))}
      {(hasMore || before) && (
        <Row title="">
          {before && (
            <Button small onClick={() => setBefore("")}>
              {t.newest}
            </Button>
          )}
          {hasMore && (
            <Button small onClick={() => setBefore(changes.at(-1)?.id ?? "")}>
              {t.older}
            </Button>
          )}
        </Row>
      )}
    </Group>
  );
}
