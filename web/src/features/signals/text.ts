import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    mentions: "Mentions",
    markAllRead: "Mark all as read",
    completions: "Members to mention",
    hint: "A mentioned member gets a note. A bot answers, unless another is chosen.",
  },
  ja: {
    mentions: "メンション",
    markAllRead: "すべて既読にする",
    completions: "メンションするメンバー",
    hint: "メンションした相手に知らせます。Botなら、ほかに返信役がいないときに答えます。",
  },
});
