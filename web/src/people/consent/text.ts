import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    connect: (name: string) => `Connect “${name}”?`,
    cannotConnect: "This app cannot be connected",
    account: "Your account",
    goesTo: "Access goes to",
    thisDevice: (host: string) => `A program on this device (${host})`,
    publisher: "Described by",
    unchecked: "The app has chosen its own name. Go by the address.",
    meaning:
      "It will work as your agent: it can read your rooms, and post and change things there. It cannot speak as you or manage your account. You can disconnect it on your account's page.",
    caution: "Allow it only if you have just started this yourself.",
    allow: "Allow",
    deny: "Deny",
    faulty: "The app's request has a mistake.",
    back: (host: string) => `Back to ${host}`,
    returning: "Returning to the app…",
  },
  ja: {
    connect: (name: string) => `「${name}」を接続しますか？`,
    cannotConnect: "このアプリは接続できません",
    account: "あなたのアカウント",
    goesTo: "アクセス権を渡す先",
    thisDevice: (host: string) => `この端末のプログラム（${host}）`,
    publisher: "アプリ情報の公開元",
    unchecked: "名前はアプリが自分で名乗ったものです。アドレスで判断してください。",
    meaning:
      "このアプリはあなたのエージェントとして、あなたのルームを読み、投稿や変更ができます。あなた本人としての発言や、アカウントの管理はできません。接続はアカウントのページで解除できます。",
    caution: "いま自分で始めた操作の場合だけ、許可してください。",
    allow: "許可",
    deny: "拒否",
    faulty: "アプリからのリクエストに誤りがあります。",
    back: (host: string) => `${host} に戻る`,
    returning: "アプリに戻っています…",
  },
});
