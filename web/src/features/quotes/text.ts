import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    actions: "Reply, forward or copy",
    reply: "Reply",
    forward: "Forward",
    forwardTo: "Forward to",
    nobodyElse: "There is no other bot or room to forward it to.",
    replyingTo: (name: string) => `Replying to ${name}`,
    forwarding: (name: string) => `Forwarding from ${name}`,
    forwarded: (name: string) => `Forwarded from ${name}`,
    dropReply: "Cancel the reply",
    dropForward: "Cancel the forward",
    earlier: "An earlier message",
    images: (n: number) => (n === 1 ? "1 image" : `${n} images`),
    files: (n: number) => (n === 1 ? "1 file" : `${n} files`),
  },
  ja: {
    actions: "返信・転送・コピー",
    reply: "返信",
    forward: "転送",
    forwardTo: "転送先",
    nobodyElse: "転送できるBotやルームがほかにありません。",
    replyingTo: (name) => `${name}に返信`,
    forwarding: (name) => `${name}のメッセージを転送`,
    forwarded: (name) => `転送: ${name}のメッセージ`,
    dropReply: "返信をやめる",
    dropForward: "転送をやめる",
    earlier: "以前のメッセージ",
    images: (n) => `画像${n}枚`,
    files: (n) => `ファイル${n}件`,
  },
});
