import { texts } from "../../lib/i18n";

export const t = texts({
  en: { project: "Project", changes: "Changes", files: "Files" },
  ja: { project: "プロジェクト", changes: "変更", files: "ファイル" },
});
