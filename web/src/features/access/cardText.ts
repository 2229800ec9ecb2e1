import { texts } from "../../lib/i18n";

/** The words that are needed before the Access screen has loaded. */
export const t = texts({
  en: {
    title: "Access",
    wantsToRead: "Read a folder",
    wantsToWrite: "Read and change a folder",
    wantsTools: "Change the shared tools",
    toolsHint: "Other bots run those tools, so it could act through them.",
    wantsChat: (name: string) => `Read your chat with ${name}`,
    lasts: "This lasts until you revoke it under Access.",
  },
  ja: {
    title: "アクセス権",
    wantsToRead: "フォルダーの読み取り",
    wantsToWrite: "フォルダーの読み書き",
    wantsTools: "共有ツールの変更",
    toolsHint: "ほかのBotもこのツールを実行するため、それを通じて操作できるようになります。",
    wantsChat: (name) => `${name}との会話の閲覧`,
    lasts: "「アクセス権」で取り消すまで有効です。",
  },
});
