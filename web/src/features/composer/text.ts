import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    message: (name: string) => `Message ${name}`,
    send: "Send",
    attach: "Attach images",
    attached: "Attached images",
    detach: (n: number) => `Remove image ${n}`,
    drop: "Drop images to attach them",
    notSent: (code: string) => `Could not send (${code})`,
    tooLarge: "One message can carry 96 MiB. Send fewer images at a time.",
    waiting: "Waiting for the connection",
    takeBack: "Cancel",
  },
  ja: {
    message: (name) => `${name}へメッセージ`,
    send: "送信",
    attach: "画像を添付",
    attached: "添付した画像",
    detach: (n) => `画像${n}を外す`,
    drop: "ドロップして画像を添付",
    notSent: (code) => `送信できませんでした（${code}）`,
    tooLarge: "1回の送信は96 MiBまでです。画像を分けて送ってください。",
    waiting: "接続を待っています",
    takeBack: "取り消す",
  },
});
