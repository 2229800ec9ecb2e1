import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    noLines: "No lines have changed.",
    binary: "This file is not text, so its changes are not shown.",
    moreLines: (count: number) => `Show more (${count.toLocaleString("en")} left)`,
    size: (added: number, removed: number) => `${added} added, ${removed} removed`,
  },
  ja: {
    noLines: "変更された行はありません。",
    binary: "テキストではないファイルのため、変更内容は表示できません。",
    moreLines: (count: number) => `続きを表示（残り${count.toLocaleString("ja")}行）`,
    size: (added: number, removed: number) => `${added}行追加、${removed}行削除`,
  },
});
