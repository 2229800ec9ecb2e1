// The server speaks English. A code that is in neither table shows the server's sentence.

/** These say all that the server's sentence says, and replace it. */
export const japaneseFaults: Record<string, string> = {
  INTERNAL_ERROR: "サーバーでエラーが起きました。設定の「システム」でログを確認してください。",
  REQUEST_TOO_LARGE: "内容が大きすぎます。分けて送ってください。",
  DAEMON_UNAVAILABLE: "サーバーの一部が応答しません。少し待ってから、もう一度お試しください。",
  SERVER_STOPPING: "BellTeamは終了処理中です。起動してから送り直してください。",
  DISK_FULL: "サーバーのディスクがいっぱいです。空きを作ってください。",
  MESSAGE_TOO_LARGE: "本文は1 MiBまでです。分けて送ってください。",
  MESSAGE_REQUIRED: "本文か画像を入れてください。",
  MESSAGE_NOT_FOUND: "メッセージが見つかりません。",
  MESSAGE_NOT_FAILED: "再送できるのは、届かなかったメッセージだけです。",
  IMAGE_INVALID: "画像を読み取れません。PNG・JPEG・WebP・GIFを選んでください。",
  IMAGE_FILE_INVALID: "画像が壊れているか、形式が違います。PNG・JPEG・WebP・GIFを選んでください。",
  IMAGE_FILE_TOO_LARGE: "画像は1枚25 MiBまでです。",
  BOT_NOT_FOUND: "このBotは見つかりません。削除された可能性があります。",
  BOT_NAME_INVALID: "名前は1〜100文字で入力してください。",
  BOT_POSITION_INVALID: "役職は100文字以内で入力してください。",
  BOT_MODEL_INVALID: "モデルIDに使えるのは、半角英数字と . _ : / - です。",
  BOT_AVATAR_INVALID: "この画像はアバターに使えません。別の画像を選んでください。",
  BOT_INPUT_NOT_READY: "Botが入力を受け付けず、送信していません。「Botの画面」で状態を確認してください。",
  BOT_SEND_BUSY: "前の送信が終わらず、送信していません。少し待ってから送り直してください。",
  DELIVERY_UNCERTAIN: "Botに届いたかどうか確認できません。返事がなければ再送してください。",
  SETUP_RUNNING: "Botの environment/setup.sh を実行中です。終わり次第届けます。",
  STOPPED: "停止しました。",
  CARD_CLOSED: "このカードはすでに閉じています。",
  OWNER_NAME_INVALID: "名前は1〜100文字で入力してください。",
  OWNER_X_URL_INVALID: "XのURLは https://x.com/ユーザー名 の形で入力してください。",
  OWNER_GITHUB_URL_INVALID: "GitHubのURLは https://github.com/ユーザー名 の形で入力してください。",
  OWNER_LINK_LABEL_INVALID: "リンクの名称は1〜100文字で入力してください。",
  OWNER_LINK_URL_INVALID: "リンクのURLは http:// か https:// で始めてください。",
  OWNER_TIMEZONE_INVALID: "タイムゾーンは Asia/Tokyo のような名前で入力してください。",
};

/** These go before the server's sentence, which has the particulars: a command to run, a line number, a CLI's words. */
export const japaneseSummaries: Record<string, string> = {
  HARNESS_MISSING: "AIのCLIがインストールされていません。",
  HARNESS_LOGGED_OUT: "AIの認証が切れています。",
  HARNESS_UNSUPPORTED: "このCLIは今の設定では起動できません。",
  HARNESS_EXITED: "AIのCLIが途中で終了しました。",
  TURN_RATE_LIMITED: "AIの利用上限に達しました。",
  TURN_ERROR: "AIがエラーで止まりました。",
  BOT_FILE_INVALID: "Botの設定ファイルを読めません。",
  OWNER_FILE_INVALID: "オーナー情報のファイルを読めません。",
  DAEMON_START_FAILED: "デーモンを起動できませんでした。",
};
