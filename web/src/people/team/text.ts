import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    people: "People",
    gone: "You are not in this team",
    leave: "Leave the team",
    leaveNamed: (team: string) => `Leave ${team}?`,
    leaveText: "You can no longer read its rooms. Coming back takes a new invitation.",
    deleteText: "Its people lose its rooms, and so do you.",
  },
  ja: {
    people: "メンバー",
    gone: "このチームには参加していません",
    leave: "チームから抜ける",
    leaveNamed: (team) => `${team}から抜けますか？`,
    leaveText: "チームのルームを読めなくなります。戻るには新しい招待が必要です。",
    deleteText: "あなたを含め、全員がチームのルームを読めなくなります。",
  },
});
