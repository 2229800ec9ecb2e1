import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    details: "Details",
    closeDetails: "Close the details",
    export: "Export the conversation",
    groups: {
      profile: "",
      work: "Work",
      access: "Access and limits",
      memory: "What it knows",
      schedules: "Starts by itself",
      conversation: "This conversation",
    },
  },
  ja: {
    details: "詳細",
    closeDetails: "詳細を閉じる",
    export: "会話を書き出す",
    groups: {
      profile: "",
      work: "仕事",
      access: "権限と上限",
      memory: "知っていること",
      schedules: "自動で始まる仕事",
      conversation: "この会話",
    },
  },
});
