import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    full: "Full access to this server",
    fullHint: "Takes it out of its sandbox. Only for a bot that has to look after the server itself.",
    fullTitle: (name: string) => `Give ${name} full access?`,
    fullText:
      "It can then read and change all that BellTeam can: other bots, every secret, your logins and these settings. So can a web page or a message that misleads it.",
    fullAction: "Give full access",
    isFull: "This bot has no sandbox. It can read and change all that BellTeam can, whatever it has been given here.",
    autoTitle: (name: string) => `Let ${name} act freely?`,
    autoText: "No sandbox holds it. Without asking, it can read every secret, change other bots and act as you.",
    autoAction: "Let it act freely",
    gaps: {
      everything:
        "This server cannot confine bots, since it has no Landlock. Every bot can reach all that BellTeam can, and only the cards of a bot that asks first protect you.",
      signals:
        "This server’s kernel does not keep a bot from ending other programs of the same user, BellTeam included. Linux 6.12 does.",
      unix_sockets:
        "This server’s kernel cannot tell a bot’s own Unix sockets from others, so bots get none unless you allow it above.",
    },
    notEnforced: "What this server does not enforce",

    files: "Files",
    filesHint:
      "It reaches no other files. It can use the network. Revoking a folder or a secret stops its current work at once.",
    ownFolder: "Its own folder",
    system: "The system’s programs",
    cliSettings: "The AIs’ settings, skills and sign-in",
    sharedTools: "The shared tools",
    sent: "Files sent to it, and shared memory",
    reads: "Reads",
    writes: "Reads and changes",
    common: "Reads and changes, as every bot does. Set by --bot-folder.",
    addFolder: "Add a folder",
    folderPath: "Path on the server",
    folderHint: "With all that is in it. In a container, mount it first.",
    mayWrite: "May change it",
    add: "Add",
    revoke: "Revoke",
    revokeThis: (what: string) => `Revoke ${what}`,

    secrets: "Secrets",
    secretsHint:
      "A bot reads the secrets that it asked for, and those that you add. It may have copied one that you revoke.",
    addSecret: "Add a secret",
    noSecrets: "There is no other secret. A bot asks for one with a card.",
    askedBy: (name: string) => `asked for by ${name}`,
    deleteSecret: (label: string) => `Delete ${label}`,
    deleteSecretTitle: (label: string) => `Delete “${label}”?`,
    deleteSecretText: "It is removed from the server, for every bot.",

    chats: "Other bots’ chats",
    chatsHint: "With a chat, it can also read that bot’s attachments and what its schedules say.",
    addChat: "Add a chat",
    noChats: "There is no other bot.",

    rooms: "Rooms",
    roomsHint: "It reads all posts, files and documents of these.",

    more: "What affects other bots",
    tools: "May change the shared tools",
    userRules: "May rewrite the user rules",
    userRulesHint:
      "Every bot follows those rules. It shows you each change first, unless it has full access and acts freely.",
    sockets: "May use Unix sockets",
    socketsHint:
      "Some tools need them. On this server they also lead to other programs, such as Docker, and so out of the sandbox.",
  },
  ja: {
    full: "このサーバーへのフルアクセス",
    fullHint: "サンドボックスの外で動かします。サーバー自体を管理するBotにだけ使ってください。",
    fullTitle: (name) => `${name}にフルアクセスを与えますか？`,
    fullText:
      "ほかのBot、すべての秘密情報、ログイン情報、この設定など、BellTeamが扱えるものをすべて読み書きできるようになります。このBotをだましたWebページやメッセージにも同じことができます。",
    fullAction: "フルアクセスを与える",
    isFull:
      "このBotにサンドボックスはありません。ここでの設定にかかわらず、BellTeamが扱えるものをすべて読み書きできます。",
    autoTitle: (name) => `${name}を「確認なし」にしますか？`,
    autoText:
      "サンドボックスで守られていません。すべての秘密情報の閲覧、ほかのBotの変更、あなたとしての操作を確認なしで行えます。",
    autoAction: "確認なしにする",
    gaps: {
      everything:
        "このサーバーにはLandlockがないため、Botを隔離できません。どのBotもBellTeamが扱えるものすべてに届きます。守りになるのは「先に確認」のカードだけです。",
      signals:
        "このサーバーのカーネルでは、Botが同じユーザーのほかのプログラム（BellTeamを含む）を終了させるのを防げません。Linux 6.12以降では防げます。",
      unix_sockets:
        "このサーバーのカーネルは、Bot自身のUnixソケットとそれ以外を区別できません。そのため、上で許可しない限りBotは使えません。",
    },
    notEnforced: "このサーバーで防げないこと",

    files: "ファイル",
    filesHint:
      "これ以外のファイルには届きません。ネットワークは使えます。フォルダーや秘密情報を取り消すと、今の作業はすぐに止まります。",
    ownFolder: "自分のフォルダー",
    system: "システムのプログラム",
    cliSettings: "AIの設定、スキル、認証情報",
    sharedTools: "共有ツール",
    sent: "受け取ったファイルと共有の記憶",
    reads: "読み取り",
    writes: "読み書き",
    common: "読み書き（すべてのBot共通。--bot-folder による設定）",
    addFolder: "フォルダーを追加",
    folderPath: "サーバー上のパス",
    folderHint: "中身すべてが対象です。コンテナでは、先にマウントしてください。",
    mayWrite: "書き込みも許可",
    add: "追加",
    revoke: "取り消す",
    revokeThis: (what) => `${what}を取り消す`,

    secrets: "秘密情報",
    secretsHint:
      "Botが読めるのは、自分で求めたものと、あなたが追加したものです。取り消しても、すでに写した値は残ることがあります。",
    addSecret: "秘密情報を追加",
    noSecrets: "ほかの秘密情報はありません。必要になると、Botがカードで求めます。",
    askedBy: (name) => `${name}の依頼`,
    deleteSecret: (label) => `${label}を削除`,
    deleteSecretTitle: (label) => `「${label}」を削除しますか？`,
    deleteSecretText: "サーバーから削除され、どのBotも読めなくなります。",

    chats: "ほかのBotの会話",
    chatsHint: "会話を許可すると、そのBotの添付ファイルと予定の内容も読めます。",
    addChat: "会話を追加",
    noChats: "ほかのBotはいません。",

    rooms: "ルーム",
    roomsHint: "これらのルームの投稿、ファイル、ドキュメントをすべて読めます。",

    more: "ほかのBotに影響すること",
    tools: "共有ツールの変更を許可",
    userRules: "ユーザー規範の書き換えを許可",
    userRulesHint: "すべてのBotが従う規範です。フルアクセスかつ「確認なし」の場合を除き、先に変更内容を見せます。",
    sockets: "Unixソケットの使用を許可",
    socketsHint:
      "一部のツールに必要です。このサーバーではDockerなどほかのプログラムにも届くため、サンドボックスの抜け道になります。",
  },
});
