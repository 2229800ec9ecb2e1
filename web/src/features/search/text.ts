import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    search: "Search messages",
    hint: "Finds words and file names in all chats and rooms.",
    nothing: (query: string) => `No message has “${query}” in it.`,
    indexing: "The history is still being read in, so some messages may be missing.",
    more: "Show more",
  },
  ja: {
    search: "メッセージを検索",
    hint: "すべての会話とルームから、言葉やファイル名を探します。",
    nothing: (query) => `「${query}」を含むメッセージはありません。`,
    indexing: "履歴を読み込み中のため、まだ見つからないメッセージがあります。",
    more: "さらに表示",
  },
});
