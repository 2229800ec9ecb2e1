import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    signIn: "Sign in",
    signInTitle: "Sign in to BellTeam",
    clientWaits: "An app asks to connect to your account. Sign in, and then you can allow or deny it.",
    continueWith: (provider: string) => `Continue with ${provider}`,
    linkOrKey: "Link or key",
    linkHint: "On a device that is signed in, open Your account and choose Add a device. An invitation works here too.",
    lostDevices: "If you have no such device, ask the server's owner for a sign-in link.",
    neitherLinkNorKey: "This is neither a link nor a valid key. Check it, or ask for a new one.",
    signUp: "Create an account",
    name: "Your name",
    nameHint: "The others see it beside what you write. You can change it later.",
    noAccount:
      "No account here has that login, and this server takes people by invitation. Paste your invitation below. If you have an account, sign in with a link and add the login on its page.",

    theOwner: "The server's owner",
    invitesToRoom: (inviter: string) => `${inviter} invites you to this room.`,
    invitesToTeam: (inviter: string) => `${inviter} invites you to this team.`,
    role: (role: string) => `Your role: ${role}`,
    inTeam: "May read and write in the team's stream and rooms.",
    shared: "What is already there is shared",
    sharedDetail: "You will see the earlier messages, the documents and the existing work surface.",
    notShared: "What is already there is not shared",
    notSharedDetail:
      "The earlier messages, the documents and the existing work surface stay hidden. You will see what is said or saved after you join.",
    join: "Join",
    joinAs: (name: string) => `Join as ${name}`,
    haveAccount: "I have an account already",
    needsAccount: "This invitation is only for people who have an account here. Sign in to accept it.",

    ended: "This link no longer works",
    cannotOpen: "This link cannot be opened",
    toRooms: "Go to your rooms",
    signInAs: (name: string) => `Sign in as ${name}?`,
    deviceMeaning: "This browser stays signed in until you sign it out. Go on only if the account is yours.",
    replaces: (name: string) => `This browser is signed in as ${name}. It will leave that account.`,

    failed: "That did not work",
    notBegunHere: "This sign-in was not begun in this tab. Begin again.",
    cancelled: "The sign-in was cancelled or denied at the provider.",
    refused: (code: string) => `The provider refused the sign-in (${code.slice(0, 40)}).`,
  },
  ja: {
    signIn: "ログイン",
    signInTitle: "BellTeamにログイン",
    clientWaits: "アプリがアカウントへの接続を求めています。ログインすると、許可するかどうかを選べます。",
    continueWith: (provider) => `${provider}で続ける`,
    linkOrKey: "リンクまたはキー",
    linkHint: "ログイン済みの端末で「アカウント」を開き、「端末を追加」を選んでください。招待リンクも使えます。",
    lostDevices: "ログイン済みの端末がない場合は、サーバーのオーナーにログイン用リンクをもらってください。",
    neitherLinkNorKey: "リンクでも有効なキーでもありません。確かめるか、新しいものをもらってください。",
    signUp: "アカウントを作る",
    name: "あなたの名前",
    nameHint: "発言の横に表示されます。後から変えられます。",
    noAccount:
      "そのログインに対応するアカウントはありません。このサーバーは招待制なので、下に招待リンクを貼り付けてください。アカウントがある場合は、リンクでログインしてから、アカウントのページで連携してください。",

    theOwner: "サーバーのオーナー",
    invitesToRoom: (inviter) => `${inviter}からの、ルームへの招待`,
    invitesToTeam: (inviter) => `${inviter}からの、チームへの招待`,
    role: (role) => `あなたの役割：${role}`,
    inTeam: "チームのストリームとルームで、読み書きができます。",
    shared: "これまでの内容も共有されます",
    sharedDetail: "過去のメッセージ、ドキュメント、今ある作業ボードを見られます。",
    notShared: "これまでの内容は共有されません",
    notSharedDetail:
      "過去のメッセージ、ドキュメント、今ある作業ボードは見えません。参加後の発言と、参加後に保存されたものが見えます。",
    join: "参加する",
    joinAs: (name) => `${name}として参加する`,
    haveAccount: "アカウントを持っている",
    needsAccount: "この招待は、アカウントを持っている人だけが使えます。ログインしてください。",

    ended: "このリンクはもう使えません",
    cannotOpen: "このリンクを開けません",
    toRooms: "ルームの一覧へ",
    signInAs: (name) => `${name}としてログインしますか？`,
    deviceMeaning:
      "ログアウトするまで、このブラウザはログインしたままになります。自分のアカウントの場合だけ続けてください。",
    replaces: (name) => `このブラウザは${name}としてログイン中です。続けると、アカウントが切り替わります。`,

    failed: "完了できませんでした",
    notBegunHere: "このタブで始めたログインではありません。もう一度やり直してください。",
    cancelled: "ログインは、連携先でキャンセルまたは拒否されました。",
    refused: (code) => `連携先がログインを拒否しました（${code.slice(0, 40)}）。`,
  },
});
