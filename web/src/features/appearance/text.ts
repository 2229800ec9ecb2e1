import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    title: "Appearance",
    theme: "Theme",
    language: "Language",
    auto: "Automatic",
    light: "Light",
    dark: "Dark",
    enterSends: "Enter sends",
    enterSendsHint: "Shift+Enter then makes a new line.",
    hint: "These apply to this device only.",
  },
  ja: {
    title: "表示",
    theme: "テーマ",
    language: "言語",
    auto: "自動",
    light: "ライト",
    dark: "ダーク",
    enterSends: "Enterで送信",
    enterSendsHint: "改行はShift+Enterになります。",
    hint: "この端末だけの設定です。",
  },
});
