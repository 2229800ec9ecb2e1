import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    settings: "Settings",
    filter: "Filter by name",
    noMatch: (filter: string) => `No name has “${filter}” in it.`,
    unread: "Unread",
    archived: (n: number) => `Archived (${n})`,
    needsYou: "Needs you",
    mentioned: "@ You",
    openCards: (n: number) => (n === 1 ? "1 card waits for you" : `${n} cards wait for you`),
    noMessages: "No messages yet",
  },
  ja: {
    settings: "設定",
    filter: "名前で絞り込む",
    noMatch: (filter) => `「${filter}」に一致する名前はありません。`,
    unread: "未読",
    archived: (n) => `アーカイブ（${n}）`,
    needsYou: "回答待ち",
    mentioned: "@ あなた宛て",
    openCards: (n) => `回答待ちのカード${n}件`,
    noMessages: "メッセージはまだありません",
  },
});

export const presenceText = texts({
  en: { idle: "Online", working: "Working…", limited: "At its limit", offline: "Asleep" },
  ja: { idle: "待機中", working: "仕事中…", limited: "利用上限に到達", offline: "休止中" },
});
