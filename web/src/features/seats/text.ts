import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    title: "Extra seats",
    about:
      "An extra seat answers in the rooms that you choose, with its own conversation and folder, while the bot goes on elsewhere. It stops by itself when it has long been idle.",
    noRooms: "This bot is in no room",
    noRoomsHint:
      "An extra seat lets it work in a room while it goes on with something else. Add the bot to a room first.",
    states: { starting: "Starting", running: "Running", stopping: "Stopping", stopped: "Stopped", failed: "Failed" },
    working: "Working",
    lastActive: (time: string) => `Last active ${time}`,
    folder: "Folder",
    screen: "Screen",
    newSeat: "New seat",
    rooms: "Rooms",
    roomsHint: "Choose those that it answers in.",
    chooseRooms: "Choose at least one room.",
    start: "Start",
    startAgain: "Start again",
    stop: "Stop",
    deleteTitle: "Delete this seat?",
    deleteText: "Its working folder is deleted for good, with all that is in it. The bot’s memory stays.",
  },
  ja: {
    title: "追加の席",
    about:
      "追加の席は、選んだルームを別の会話と作業フォルダで受け持ちます。その間もBotはほかの仕事を続けられます。しばらく使われないと自動で停止します。",
    noRooms: "このBotはどのルームにも入っていません",
    noRoomsHint: "追加の席があると、ほかの仕事を続けながらルームでも働けます。先にBotをルームに追加してください。",
    states: { starting: "起動中", running: "稼働中", stopping: "停止処理中", stopped: "停止済み", failed: "失敗" },
    working: "仕事中",
    lastActive: (time: string) => `最終稼働 ${time}`,
    folder: "フォルダ",
    screen: "画面",
    newSeat: "新しい席",
    rooms: "ルーム",
    roomsHint: "この席が受け持つルームを選びます。",
    chooseRooms: "ルームを1つ以上選んでください。",
    start: "起動",
    startAgain: "もう一度起動",
    stop: "停止",
    deleteTitle: "この席を削除しますか？",
    deleteText: "作業フォルダは中身ごと完全に削除されます。Botの記憶は残ります。",
  },
});
