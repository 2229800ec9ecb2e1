import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    welcome: "Welcome to BellTeam",
    pitch: "A team of AI bots on your own server, each with a character, a folder and a memory.",
    steps: "Steps",
    stepNames: ["Choose an AI", "Sign in", "Meet your guide"],
    choose: "Which AI should your team start with?",
    chooseHint: "You need an account or an API key for it. You can add others later.",
    installed: "Installed",
    notInstalled: "Not installed",
    another: "Choose another AI",
    starting: "Waking your guide…",
    skip: "Skip the guide and make a bot by hand",
  },
  ja: {
    welcome: "BellTeamへようこそ",
    pitch: "人格とフォルダと記憶を持つAIのチームを、自分のサーバーに。",
    steps: "手順",
    stepNames: ["AIを選ぶ", "認証する", "案内役と話す"],
    choose: "どのAIで始めますか？",
    chooseHint: "そのAIのアカウントかAPIキーが必要です。あとからBotごとに変えられます。",
    installed: "インストール済み",
    notInstalled: "未インストール",
    another: "別のAIを選ぶ",
    starting: "案内役を呼んでいます…",
    skip: "案内を使わず、自分でBotを作る",
  },
});
