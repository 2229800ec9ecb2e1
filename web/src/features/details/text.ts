import { texts } from "../../lib/i18n";

export const t = texts({
  en: { details: "Details", closeDetails: "Close the details", export: "Export the conversation" },
  ja: { details: "詳細", closeDetails: "詳細を閉じる", export: "会話を書き出す" },
});
