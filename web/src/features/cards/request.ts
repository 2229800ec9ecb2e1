import { language, texts } from "../../lib/i18n";

const tools = texts<Record<string, string>>({
  en: {
    Bash: "Run a command",
    Shell: "Run a command",
    Write: "Write a file",
    Edit: "Change a file",
    Permissions: "Get further permissions",
    update_bot: "Change a bot",
    set_avatar: "Change a bot’s avatar",
    restart_session: "Restart a bot",
    delete_bot: "Delete a bot",
    invite_to_room: "Add a bot to a room",
    leave_room: "Take a bot out of a room",
    set_schedule: "Set a schedule",
    remove_schedule: "Delete a schedule",
    run_schedule: "Run a schedule",
    "schedule.json": "Run a scheduled command",
    update_settings: "Change an optional feature",
    update_user_rules: "Rewrite the user rules",
  },
  ja: {
    Bash: "コマンドの実行",
    Shell: "コマンドの実行",
    Write: "ファイルの書き込み",
    Edit: "ファイルの変更",
    Permissions: "権限の追加",
    update_bot: "Botの変更",
    set_avatar: "Botのアバターの変更",
    restart_session: "Botの再起動",
    delete_bot: "Botの削除",
    invite_to_room: "ルームへのBotの追加",
    leave_room: "ルームからのBotの除外",
    set_schedule: "予定の設定",
    remove_schedule: "予定の削除",
    run_schedule: "予定の実行",
    "schedule.json": "予定のコマンドの実行",
    update_settings: "追加機能の変更",
    update_user_rules: "ユーザー規範の書き換え",
  },
});

/** What an approval asks for, in words, where its title is the name of a tool that we know. */
export const requestOf = (title: string) => (Object.hasOwn(tools, title) && tools[title]) || title;

const serversReasons: [RegExp, string][] = [
  [/^A schedule of (.+)\.$/, "$1 の予定です。"],
  [
    /^This came with the clone\. It runs only if you allow it\.$/,
    "クローンに含まれていたものです。許可した場合だけ実行します。",
  ],
  [
    /^It is not in this room\. Members read .*$/,
    "このBotはこのルームに入っていません。メンバーは、ルームの投稿、ファイル、ドキュメントをすべて読めます。",
  ],
  [/^This CLI decides for itself what it asks you about\.$/, "このCLIは、何に許可を求めるかを自分で決めます。"],
  [
    /^The schedule “(.*)” is due, and its command was written into the file\. If you allow it, it runs now and whenever it is due\.$/,
    "予定「$1」の時刻になりました。このコマンドはファイルに直接書かれたものです。許可すると、今回も今後も実行します。",
  ],
];

/** An approval's reason in the owner's language, where it is one that the server has worded. */
export function reasonOf(reason: string): string {
  const known = language.value === "ja" && serversReasons.find(([english]) => english.test(reason));
  return known ? reason.replace(...known) : reason;
}
