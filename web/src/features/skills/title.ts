import { texts } from "../../lib/i18n";

export const t = texts({ en: { title: "Skills" }, ja: { title: "スキル" } });
