package telegram

import "strings"

// words are what BellTeam itself says in Telegram, in one language. Those with a % are formats.
type words struct {
	sendCode, help, chatsCommand, stopCommand, helpCommand string

	choose, whoIsItFor, noChats, more, chosen, chatGone string

	stopped, stopNamed, nobodyWorks, othersWork, finished string

	edited, cannotRead, tooLarge, notFetched, notSent, waits, unanswered, nobodyAnswers string

	heard, notHeard string

	guest, whole, notAttached string

	asks, access, guestAsks, brake, secret, inFile, ownWords, done string
	always, commands, tool, edits, and                             string
	answered, allowedWith, withdrawn, on                           string
	outdated, cardClosed, useButtons, noSecrets                    string
	// options are the labels of a card's buttons, and outcomes say which was chosen.
	options, outcomes map[string]string
}

// wordsFor takes the language of a Telegram account.
func wordsFor(language string) *words {
	if strings.HasPrefix(language, "ja") {
		return &japanese
	}
	return &english
}

var english = words{
	sendCode: "To pair this account, send the code that BellTeam shows under Settings → Telegram.",
	help: "This account is paired with BellTeam.\n\n" +
		"Text, photos and files go to the bot or room that you have chosen. To write to another, reply to one of its messages.\n\n" +
		"/chats chooses a bot or a room.\n/stop stops its work.\n\n" +
		"Never send a password or a key here.",
	chatsCommand: "Choose a bot or a room",
	stopCommand:  "Stop the work under way",
	helpCommand:  "How this works",

	choose:     "Who do you want to talk to?",
	whoIsItFor: "Who is this for?",
	noChats:    "There is no bot yet. Create one in BellTeam, and then send /chats.",
	more:       "More…",
	chosen:     "Your messages now go to %s.",
	chatGone:   "That bot or room has been deleted or archived. Choose another with /chats.",

	stopped:     "Stopped %s.",
	stopNamed:   "Stop %s",
	nobodyWorks: "Nobody is at work.",
	othersWork:  "Nothing is under way in this chat. These bots are at work:",
	finished:    "That work has ended already.",

	edited:        "An edit is not passed on. Send the correction as a new message.",
	cannotRead:    "This kind of message is not passed on. Send text, a photo, a file or a voice note.",
	tooLarge:      "%s is larger than the 20 MB that Telegram gives to a bot. Send it in BellTeam, which takes 25 MiB, or split it.",
	notFetched:    "Telegram did not give out %s (%v). Send it again.",
	notSent:       "Not sent. %s",
	waits:         "Your message waits. %s",
	nobodyAnswers: "Posted. No bot is to answer it.",
	unanswered:    "Posted, but it has not reached a member who answers. %s",

	heard:    "Heard: %s",
	notHeard: "The voice note was not transcribed, so it goes as a file. %s",

	guest:       "%s (guest)",
	whole:       "The message is long. This file has all of it.",
	notAttached: "%s could not be sent here. Open the conversation in BellTeam.",

	asks:        "Asks for permission: %s",
	access:      "access that lasts until you revoke it",
	guestAsks:   "A request from %s, who is a guest:",
	brake:       "Bots keep writing to each other. The rest of their messages wait for you.",
	secret:      "Needs a secret. Open BellTeam to see which, and enter it there. Never send it here.",
	inFile:      "This card is too long for a message. Read it in card.txt, above, or in BellTeam.",
	ownWords:    "To answer in your own words, reply to this message.",
	done:        "Answer",
	always:      "Always allow %s",
	commands:    "“%s …”",
	tool:        "the tool “%s”",
	edits:       "edits in this project",
	and:         ", ",
	answered:    "Answered: %s",
	allowedWith: "Allowed, and from now on as in %d",
	withdrawn:   "No longer needed.",
	on:          " (on %s)",
	outdated:    "This button is out of date. BellTeam has the cards that wait.",
	cardClosed:  "This card has closed already.",
	useButtons:  "That was not passed on. Answer this card with its buttons.",
	noSecrets:   "Secrets are not taken here, so your reply was not passed on. If it held one, replace that secret: Telegram has seen it.",
	options:     map[string]string{"allow": "Allow", "deny": "Deny", "continue": "Continue", "drop": "Drop"},
	outcomes:    map[string]string{"allow": "Allowed", "deny": "Denied", "continue": "Continued", "drop": "Dropped", "submitted": "Saved"},
}

var japanese = words{
	sendCode: "このアカウントをペアリングするには、BellTeamの「設定 → Telegram」に表示されるコードを送ってください。",
	help: "このアカウントはBellTeamとペアリングされています。\n\n" +
		"文章、写真、ファイルは、選んだBotやルームに届きます。別の相手に送るには、その相手のメッセージに返信してください。\n\n" +
		"/chats Botやルームを選びます。\n/stop 作業を止めます。\n\n" +
		"パスワードやキーは、ここには送らないでください。",
	chatsCommand: "Botやルームを選ぶ",
	stopCommand:  "進行中の作業を止める",
	helpCommand:  "使い方",

	choose:     "誰と話しますか？",
	whoIsItFor: "誰に送りますか？",
	noChats:    "Botがまだいません。BellTeamで作成してから /chats を送ってください。",
	more:       "さらに表示…",
	chosen:     "メッセージの送り先を %s にしました。",
	chatGone:   "そのBotやルームは、削除またはアーカイブされています。/chats で選び直してください。",

	stopped:     "%s を止めました。",
	stopNamed:   "%s を止める",
	nobodyWorks: "作業中のBotはいません。",
	othersWork:  "この会話に進行中の作業はありません。次のBotが作業中です。",
	finished:    "その作業はすでに終わっています。",

	edited:        "編集した内容は届きません。訂正は新しいメッセージで送ってください。",
	cannotRead:    "この種類のメッセージは届きません。文章、写真、ファイル、ボイスメッセージを送ってください。",
	tooLarge:      "%s は、TelegramがBotに渡せる20 MBを超えています。25 MiBまで送れるBellTeamを使うか、分割してください。",
	notFetched:    "Telegramから %s を取得できませんでした（%v）。もう一度送ってください。",
	notSent:       "送信できませんでした。%s",
	waits:         "メッセージは待機中です。%s",
	nobodyAnswers: "投稿しました。回答するBotはいません。",
	unanswered:    "投稿しましたが、回答するメンバーには届いていません。%s",

	heard:    "文字起こし：%s",
	notHeard: "文字起こしができなかったため、ボイスメッセージはファイルとして送ります。%s",

	guest:       "%s（ゲスト）",
	whole:       "長いメッセージのため、全文をこのファイルに入れました。",
	notAttached: "%s はここに送れませんでした。BellTeamで会話を開いてください。",

	asks:        "許可を求めています：%s",
	access:      "取り消すまで有効なアクセス権",
	guestAsks:   "ゲストの%sからの依頼です。",
	brake:       "Bot同士のやりとりが続いています。この先のメッセージは、あなたの判断を待っています。",
	secret:      "秘密情報を求めています。BellTeamを開いて内容を確かめ、そこで入力してください。ここには送らないでください。",
	inFile:      "このカードは長いため、上の card.txt かBellTeamで読んでください。",
	ownWords:    "文章で答えるには、このメッセージに返信してください。",
	done:        "回答する",
	always:      "常に許可：%s",
	commands:    "「%s …」",
	tool:        "ツール「%s」",
	edits:       "このプロジェクト内の編集",
	and:         "、",
	answered:    "回答：%s",
	allowedWith: "許可しました。今後も %d のとおり許可します",
	withdrawn:   "回答は不要になりました。",
	on:          "（%sから）",
	outdated:    "このボタンは古くなっています。回答待ちのカードはBellTeamで確認できます。",
	cardClosed:  "このカードはすでに閉じられています。",
	useButtons:  "この返信は届きません。カードのボタンで回答してください。",
	noSecrets:   "秘密情報はここでは受け取れないため、返信は届けていません。秘密情報を書いた場合は、Telegramに渡っているので作り直してください。",
	options:     map[string]string{"allow": "許可", "deny": "拒否", "continue": "続ける", "drop": "打ち切る"},
	outcomes: map[string]string{
		"allow": "許可しました", "deny": "拒否しました", "continue": "続行しました", "drop": "打ち切りました", "submitted": "保存しました",
	},
}
