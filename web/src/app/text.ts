import { texts } from "../lib/i18n";

export const t = texts({
  en: {
    conversations: "Conversations",
    settings: "Settings",
    details: "Details",
    reconnecting: "Reconnecting…",
    signedOut: "You are signed out. Your drafts are kept.",
    signIn: "Sign in",
    welcome: "Welcome to BellTeam",
    firstBot: "Each bot is an AI with a character, a folder and a memory of its own. Start with one.",
    createFirst: "Create your first bot",
    choose: "Choose a conversation",
    chooseHint: "Your team keeps working while you are away.",
    notFound: "There is nothing at this address",
    toList: "Go to conversations",
  },
  ja: {
    conversations: "会話",
    settings: "設定",
    details: "詳細",
    reconnecting: "再接続しています…",
    signedOut: "ログインが切れました。下書きは残っています。",
    signIn: "ログイン",
    welcome: "BellTeamへようこそ",
    firstBot: "Botは、自分の人格とフォルダと記憶を持つAIです。まずは一人作りましょう。",
    createFirst: "最初のBotを作る",
    choose: "会話を選んでください",
    chooseHint: "画面を閉じている間も、チームは仕事を続けます。",
    notFound: "このアドレスには何もありません",
    toList: "会話の一覧へ",
  },
});
