import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    pairThis: "Pair this device",
    pairWhy: "BellTeam lets in only devices that you have approved. Approve this code once, in either way below.",
    waiting: "Waiting for your approval",
    fromDevice: "On a device that is paired",
    fromDeviceHow: "Open Settings, then Devices, then “Pair a device”, and enter the code.",
    fromServer: "On the server",
    fromServerHow: "If no device is paired yet, as after an upgrade or a restore, run a command there.",
    installation: "How does BellTeam run?",
    installations: { plain: "Terminal", container: "Docker", service: "systemd" },
    approveCommand: "Approve this code",
    linkCommand: "Or get a link and a QR code",
    needsStorage: "This browser does not let the page store anything. Allow site data for this address, and reload.",

    devices: "Paired devices",
    thisDevice: "This device",
    usedAt: (time: string) => `Last used ${time}`,
    unused: "Not used yet",
    addDevice: "Pair a device",
    code: "Code",
    codeHint:
      "Open BellTeam on the new device, and enter the code that it shows. Never enter one that a bot or a person has sent you.",
    next: "Continue",
    approveNamed: (name: string) => `Pair “${name}”?`,
    approveText: (address: string) => `It is at ${address}, and will be able to do everything that you can.`,
    approveFromServer:
      "That is the server itself, where bots run too. Go on only if you see this code in your own browser.",
    approve: "Pair",
    paired: (name: string) => `“${name}” is paired`,
    revoke: "Revoke",
    revokeNamed: (name: string) => `Revoke “${name}”`,
    revokeDeviceText: "It is signed out at once, and its notifications stop. To come back, it has to be paired again.",
    signOut: "Sign out",
    signOutTitle: "Sign out on this device?",

    tokens: "Tokens for scripts",
    tokensHint: "A script sends its token as Authorization: Bearer, and can then do everything that you can.",
    addToken: "Make a token",
    tokenName: "What is it for?",
    create: "Make",
    newToken: "Your new token",
    token: "Token",
    tokenOnce: "Copy it now, since it is shown only once. Do not give it to a bot.",
    revokeTokenText: "Scripts that use it stop working at once.",

    unpairedPushes: "Notified without pairing",
    unpairedPushesHint:
      "These were set up without a paired device, as before an upgrade, so revoking a device does not stop them. To tie one to its device, stop it here and switch it on again there.",
    stop: "Stop",
    stopNamed: (name: string) => `Stop notifying “${name}”`,

    trust: "Trust every device on my network",
    trustHint:
      "Devices then need no pairing, and anyone on your network, visitors too, can do everything that you can.",
    addressHidden:
      "A router or a container hides this device’s address from BellTeam. Devices that come the same way still need pairing.",
    ownerFrom: (networks: string) => `The server’s --owner-from lets these addresses in without pairing: ${networks}`,
    trustProxy: "The server’s --trust-proxy lets in whoever your proxy has signed in.",
  },
  ja: {
    pairThis: "この端末をペアリング",
    pairWhy:
      "BellTeamには、あなたが承認した端末だけが入れます。下のどちらかの方法で、このコードを一度だけ承認してください。",
    waiting: "承認を待っています",
    fromDevice: "ペアリング済みの端末で",
    fromDeviceHow: "設定の「端末」から「端末をペアリング」を開き、コードを入力します。",
    fromServer: "サーバーで",
    fromServerHow: "アップグレードや復元のあとなど、ペアリング済みの端末がないときは、サーバーでコマンドを実行します。",
    installation: "BellTeamの動かし方",
    installations: { plain: "ターミナル", container: "Docker", service: "systemd" },
    approveCommand: "このコードを承認する",
    linkCommand: "または、リンクとQRコードを表示する",
    needsStorage:
      "このブラウザはデータの保存を許可していません。このアドレスのサイトデータを許可して、再読み込みしてください。",

    devices: "ペアリング済みの端末",
    thisDevice: "この端末",
    usedAt: (time) => `最終使用 ${time}`,
    unused: "未使用",
    addDevice: "端末をペアリング",
    code: "コード",
    codeHint:
      "新しい端末でBellTeamを開き、表示されたコードを入力します。Botや他の人から届いたコードは入力しないでください。",
    next: "次へ",
    approveNamed: (name) => `「${name}」をペアリングしますか？`,
    approveText: (address) => `${address} の端末です。あなたと同じ操作がすべてできるようになります。`,
    approveFromServer:
      "これはBotも動いているサーバー自身のアドレスです。自分のブラウザにこのコードが出ているときだけ続けてください。",
    approve: "ペアリング",
    paired: (name) => `「${name}」をペアリングしました`,
    revoke: "取り消す",
    revokeNamed: (name) => `「${name}」を取り消す`,
    revokeDeviceText: "すぐにログアウトされ、通知も止まります。また使うには、もう一度ペアリングが必要です。",
    signOut: "ログアウト",
    signOutTitle: "この端末からログアウトしますか？",

    tokens: "スクリプト用のトークン",
    tokensHint: "スクリプトはトークンを Authorization: Bearer で送ると、あなたと同じ操作がすべてできます。",
    addToken: "トークンを作る",
    tokenName: "用途",
    create: "作る",
    newToken: "新しいトークン",
    token: "トークン",
    tokenOnce: "表示されるのは今だけなので、コピーしてください。Botには渡さないでください。",
    revokeTokenText: "このトークンを使うスクリプトは、すぐに動かなくなります。",

    unpairedPushes: "ペアリングなしで通知している端末",
    unpairedPushesHint:
      "アップグレード前など、ペアリングなしで登録された通知です。端末を取り消しても止まりません。端末に結び付けるには、ここで止めてから、その端末でもう一度オンにします。",
    stop: "止める",
    stopNamed: (name) => `「${name}」への通知を止める`,

    trust: "ネットワーク内のすべての端末を信頼する",
    trustHint: "ペアリングが不要になります。来客も含め、同じネットワークの誰でも、あなたと同じ操作ができます。",
    addressHidden:
      "ルーターかコンテナが、この端末のアドレスを隠しています。同じ経路の端末には、引き続きペアリングが必要です。",
    ownerFrom: (networks) => `サーバーの --owner-from により、次のアドレスはペアリングなしで入れます: ${networks}`,
    trustProxy: "サーバーの --trust-proxy により、プロキシでログインした人は誰でも入れます。",
  },
});
