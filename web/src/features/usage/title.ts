import { texts } from "../../lib/i18n";

export const t = texts({
  en: { title: "Usage", allowance: "Daily allowance" },
  ja: { title: "使用量", allowance: "1日の上限" },
});
