import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    title: "Trash",
    empty: "The trash is empty",
    hint: "What you or a bot deletes can be restored here for 30 days.",
    keptUntil: (date: string) => `Kept until ${date}`,
    restore: "Restore",
    restoreNamed: (name: string) => `Restore ${name}`,
    restored: (name: string) => `${name} is back.`,
  },
  ja: {
    title: "ごみ箱",
    empty: "ごみ箱は空です",
    hint: "あなたやBotが削除したものは、30日間ここから元に戻せます。",
    keptUntil: (date) => `${date}まで保管`,
    restore: "元に戻す",
    restoreNamed: (name) => `${name}を元に戻す`,
    restored: (name) => `${name}を元に戻しました。`,
  },
});
