package push

import (
	"cmp"
	"strings"

	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// Title names who is speaking, and where.
func Title(alert *pb.Alert) string {
	title := cmp.Or(alert.GetSenderName(), "BellTeam")
	if room := alert.GetRoomName(); room != "" {
		title += " · " + room
	}
	return title
}

// Body is a fixed phrase, in the language of a tag or of an Accept-Language header.
func Body(alert *pb.Alert, language string) string {
	english, japanese := phrases(alert)
	if strings.HasPrefix(strings.ToLower(language), "ja") {
		return japanese
	}
	return english
}

func phrases(alert *pb.Alert) (english, japanese string) {
	switch alert.GetKind() {
	case pb.AlertKind_ALERT_KIND_REPLY:
		if alert.GetCode() != "" {
			return "Could not finish its work", "作業を完了できませんでした"
		}
		if alert.GetRoomId() != "" {
			return "New post", "新しい投稿があります"
		}
		return "New reply", "新しい返信があります"
	case pb.AlertKind_ALERT_KIND_MENTION:
		return "Mentioned you", "あなた宛てのメンションがあります"
	case pb.AlertKind_ALERT_KIND_SECRET_REQUEST:
		return "Needs a secret from you", "秘密情報の入力を待っています"
	case pb.AlertKind_ALERT_KIND_OWNER_QUESTION:
		return "Has a question for you", "質問への回答を待っています"
	case pb.AlertKind_ALERT_KIND_CARD:
		return "Needs your approval", "承認を待っています"
	case pb.AlertKind_ALERT_KIND_NOTICE:
		return noticePhrases(alert.GetCode())
	case pb.AlertKind_ALERT_KIND_TEST:
		return "Notifications work", "通知が届きました"
	default:
		return "There is news in several conversations", "複数の会話に新着があります"
	}
}

// noticePhrases stand in for a notice's own sentence, which can quote a file or a CLI.
func noticePhrases(code string) (english, japanese string) {
	switch code {
	case "HARNESS_LOGGED_OUT":
		return "An AI needs you to sign in again", "AIの認証が切れています"
	case "USAGE_LIMIT":
		return "An AI has reached its usage limit", "AIが利用上限に達しました"
	case "SCHEDULE_SWITCHED_OFF":
		return "A schedule kept failing, and is switched off", "失敗が続いた予定を停止しました"
	case "BOT_TOOLS_MISSING":
		return "Has no BellTeam tools", "BellTeamのツールを使えません"
	case "BOT_STUCK":
		return "Seems to be stuck", "処理が止まっているようです"
	case "CHANNEL_FAILED":
		return "Notifications do not reach one of your channels", "通知が届かないチャンネルがあります"
	case changelog.CodeDiskFull:
		return "The server's disk is full", "サーバーのディスクがいっぱいです"
	default:
		return "Something needs your attention", "確認が必要なお知らせがあります"
	}
}
