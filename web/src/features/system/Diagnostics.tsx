import { Check, ScrollText, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Diagnostic, ListDiagnosticsResponse } from "../../api/schema";
import { texts } from "../../lib/i18n";
import { briefTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Badge, Group, IconButton, Loaded, Row, Terminal, type Tone } from "../../ui";

const t = texts({
  en: {
    title: "Diagnostics",
    hint: "Failures of the server and the Apple app. They stay on this server.",
    admin: (address: string) => ` The admin API listens on ${address}.`,
    none: "Nothing has been reported.",
    times: (n: number) => (n === 1 ? "once" : `${n} times`),
    resolved: "Resolved",
    resolve: "Mark as resolved",
    reopen: "Reopen",
    log: "Newest log",
  },
  ja: {
    title: "診断",
    hint: "サーバーとAppleアプリで起きた不具合です。このサーバーにだけ保存します。",
    admin: (address) => `管理APIは${address}で待ち受けています。`,
    none: "報告はありません。",
    times: (n) => `${n}回`,
    resolved: "解決済み",
    resolve: "解決済みにする",
    reopen: "未解決に戻す",
    log: "最新のログ",
  },
});

const severities = texts<Record<string, string>>({
  en: { fatal: "Fatal", high: "High", warn: "Warning", info: "Info" },
  ja: { fatal: "致命的", high: "重大", warn: "警告", info: "参考" },
});

/** By code. The server's own words are English. */
const failures = texts<Record<string, string>>({
  en: {},
  ja: {
    IOS_CRASH: "アプリが強制終了しました",
    IOS_HANG: "アプリが応答しなくなりました",
    IOS_NETWORK_TIMEOUT: "通信が時間切れになりました",
    IOS_HTTP_5XX: "アプリがサーバーエラーを受け取りました",
    IOS_RESPONSE_INVALID: "アプリが応答を読めませんでした",
    IOS_NETWORK_FAILURE: "接続に失敗しました",
    IOS_PUSH_FAILED: "アプリが通知を登録できませんでした",
    SERVER_HTTP_500: "サーバー内部でエラーが起きました",
    SERVER_SECRET_FAILED: "秘密情報の処理に失敗しました",
    SERVER_PUSH_SEND_FAILED: "通知を届けられませんでした",
    SERVER_PUSH_UNAVAILABLE: "通知を使えません",
    SERVER_FEATURE_CONFIGURATION_FAILED: "追加機能の設定に誤りがあります",
    SERVER_CALL_CONFIGURATION_FAILED: "通話ブリッジの設定に誤りがあります",
  },
});

const tones: Record<string, Tone> = { fatal: "danger", high: "danger", warn: "warning" };

export function Diagnostics() {
  const all = useResource("/api/diagnostics", { query: { limit: 50 } });
  const address = all.data.value?.adminAddress;
  const rows = ({ diagnostics }: ListDiagnosticsResponse) =>
    diagnostics.length === 0 ? (
      <Row title={<span class="muted">{t.none}</span>} />
    ) : (
      diagnostics.map((row) => <Entry key={row.fingerprint} row={row} reload={all.reload} />)
    );
  return (
    <Group title={t.title} hint={t.hint + (address ? t.admin(address) : "")}>
      <Loaded from={all}>{rows}</Loaded>
    </Group>
  );
}

function Entry({ row, reload }: { row: Diagnostic; reload: () => Promise<void> }) {
  const [showsLog, setShowsLog] = useState(false);
  const isOpen = row.status === "open";
  const facts = [row.module, t.times(row.occurrence_count), briefTime(row.last_seen), row.app_version];
  const status = isOpen ? "resolved" : "open";
  const toggle = () => api.patch("/api/diagnostics/{fingerprint}", { path: row, body: { status } }).then(reload);

  const title = (
    <span class="cluster">
      {failures[row.category] ?? row.message_template}
      {isOpen ? <Badge tone={tones[row.severity]}>{severities[row.severity]}</Badge> : <Badge>{t.resolved}</Badge>}
    </span>
  );
  return (
    <div class="daemon" role="group" aria-label={row.category}>
      <Row title={title} detail={facts.filter(Boolean).join(" · ")}>
        {row.diagnostic_log && (
          <IconButton icon={ScrollText} label={t.log} aria-expanded={showsLog} onClick={() => setShowsLog(!showsLog)} />
        )}
        <IconButton icon={isOpen ? Check : Undo2} label={isOpen ? t.resolve : t.reopen} onClick={toggle} />
      </Row>
      {showsLog && <Terminal label={t.log} text={row.diagnostic_log ?? ""} hint={row.category} />}
    </div>
  );
}
