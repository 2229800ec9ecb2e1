import { texts } from "../../lib/i18n";

export const t = texts({ en: { title: "Fallbacks" }, ja: { title: "代わりのAI" } });
