import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    title: "Usage",
    measure: "Measure",
    turns: "Turns",
    tokens: "Tokens",
    cost: "Cost",
    lastDays: (total: string) => `${total} in the last 30 days`,
    byBot: "By bot",
    byCause: "By cause",
    asReported: "As the CLIs report it. Codex reports no cost, and on a subscription the cost is not billed.",
    none: "No turns in the last 30 days",
    deletedBot: "A deleted bot",
    subscriptions: "Subscriptions",
    used: (percent: number) => `${percent}% used`,
    resets: (at: string) => `Resets ${at}`,
    limited: (at: string) => `At its limit. Work goes on ${at}.`,
    tryNow: "Try now",
    allowance: "Daily allowance",
    dailyTurns: "Turns a day",
    allowanceHint: "After this many, the bot takes only your own messages until tomorrow. 0 is no limit.",
    usedToday: (turns: number) => `Used today: ${turns}.`,
    saved: "Saved",
  },
  ja: {
    title: "使用量",
    measure: "表示する値",
    turns: "ターン",
    tokens: "トークン",
    cost: "費用",
    lastDays: (total) => `過去30日で ${total}`,
    byBot: "Bot別",
    byCause: "きっかけ別",
    asReported: "各CLIが報告した値です。Codexは費用を報告しません。定額プランでは、この費用は請求されません。",
    none: "過去30日のターンはありません",
    deletedBot: "削除されたBot",
    subscriptions: "プランの利用枠",
    used: (percent) => `${percent}% 使用`,
    resets: (at) => `${at}にリセット`,
    limited: (at) => `上限に達しました。${at}に再開します。`,
    tryNow: "今すぐ試す",
    allowance: "1日の上限",
    dailyTurns: "1日のターン数",
    allowanceHint: "超えると、翌日まであなたのメッセージだけを受け取ります。0は無制限です。",
    usedToday: (turns) => `今日の使用: ${turns}。`,
    saved: "保存しました",
  },
});

export const causes = texts<Record<string, string>>({
  en: {
    owner: "Your messages",
    bot: "Other bots",
    schedule: "Schedules",
    room: "Rooms",
    carry_on: "Carrying on after a limit",
    self: "Begun by the CLI",
  },
  ja: {
    owner: "あなたのメッセージ",
    bot: "ほかのBot",
    schedule: "予定",
    room: "ルーム",
    carry_on: "上限のあとの再開",
    self: "CLIが自分で開始",
  },
});

export const windowNames = texts<Record<string, string>>({
  en: { five_hour: "5 hours", seven_day: "7 days" },
  ja: { five_hour: "5時間", seven_day: "7日" },
});
