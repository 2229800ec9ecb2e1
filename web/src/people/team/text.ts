import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    people: "People",
    newTeamHint: "You become its owner, and invite its people. The server's owner can read all of it.",
    createRoom: "Create the room",
    purpose: "Purpose",
    newRoomHint:
      "A place for one project: a conversation, documents and a work surface. Everyone in the team is in it.",
    gone: "You are not in this team",
    leave: "Leave the team",
    leaveNamed: (team: string) => `Leave ${team}?`,
    leaveText: "You can no longer read its rooms. Coming back takes a new invitation.",
    deleteText: "Its people lose its rooms, and so do you.",
  },
  ja: {
    people: "メンバー",
    newTeamHint: "あなたがオーナーになり、メンバーを招待します。サーバーのオーナーは、すべての内容を読めます。",
    createRoom: "ルームを作る",
    purpose: "目的",
    newRoomHint: "プロジェクトごとの場所です。会話、ドキュメント、作業ボードがあり、チームの全員が参加します。",
    gone: "このチームには参加していません",
    leave: "チームから抜ける",
    leaveNamed: (team) => `${team}から抜けますか？`,
    leaveText: "チームのルームを読めなくなります。戻るには新しい招待が必要です。",
    deleteText: "あなたを含め、全員がチームのルームを読めなくなります。",
  },
});
