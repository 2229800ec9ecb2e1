import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    via: (client: string) => `via ${client}`,
    messagesWith: (name: string) => `Messages with ${name}`,
    olderFailed: "Earlier messages did not load.",
    newerFailed: "Later messages did not load.",
    newMessages: "New messages",
    toLatest: "Go to the latest message",
    copyMessage: "Copy message",
    sending: "Sending",
    queued: "Waiting",
    running: "Being worked on",
    delivered: "Delivered",
    failed: "Failed",
  },
  ja: {
    via: (client) => `${client}から`,
    messagesWith: (name) => `${name}との会話`,
    olderFailed: "前のメッセージを読み込めませんでした。",
    newerFailed: "続きのメッセージを読み込めませんでした。",
    newMessages: "新着メッセージ",
    toLatest: "最新のメッセージへ",
    copyMessage: "メッセージをコピー",
    sending: "送信中",
    queued: "待機中",
    running: "処理中",
    delivered: "処理済み",
    failed: "失敗",
  },
});
