package telegram

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// codeLength gives 60 bits, which nobody guesses through Telegram while a code is good.
	codeLength   = 12
	codeLifetime = 10 * time.Minute
)

// setup is the token and the paired account. It is in a file, which backups leave out as they do the paired devices.
type setup struct {
	Token    string    `json:"token,omitzero"`
	BotID    int64     `json:"botId,omitzero"`
	Username string    `json:"username,omitzero"`
	Code     string    `json:"code,omitzero"`
	CodeEnds time.Time `json:"codeEnds,omitzero"`
	Account  *account  `json:"account,omitzero"`
	// Unlogged are the changes to access that deliverd has not been told of. Unpairing does not wait for deliverd.
	Unlogged []accessChange `json:"unlogged,omitempty"`
}

type account struct {
	// ID is also that of its chat with the bot.
	ID       int64     `json:"id"`
	Name     string    `json:"name"`
	Language string    `json:"language"`
	PairedAt time.Time `json:"pairedAt"`
	// CodeMessage is the id of the message that has paired it. Earlier ones were a stranger's.
	CodeMessage int `json:"codeMessage"`
}

type accessChange struct {
	ID      string `json:"id"`
	Granted bool   `json:"granted"`
	Account string `json:"account"`
	Device  string `json:"device"`
}

func readSetup(root layout.Root) (*setup, error) {
	read := new(setup)
	if err := userfile.ReadJSON(root.Telegram(), read); err != nil && !errors.Is(err, fs.ErrNotExist) {
		// The parser's own words could quote the token.
		return nil, fault.Failed("TELEGRAM_FILE_INVALID",
			"%s cannot be read. Delete it, and set Telegram up again.", layout.Relative.Telegram())
	}
	return read, nil
}

func (s *setup) save(root layout.Root) error {
	if s.Token != "" || len(s.Unlogged) > 0 {
		return userfile.WriteJSON(root.Telegram(), s)
	}
	if err := os.Remove(root.Telegram()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return userfile.SyncDir(root.Path("state"))
}

func (s *setup) isPairing() bool { return s.Code != "" && time.Now().Before(s.CodeEnds) }

func (s *setup) beginPairing() {
	if !s.isPairing() {
		s.Code, s.CodeEnds = rand.Text()[:codeLength], time.Now().Add(codeLifetime)
	}
}

func (s *setup) pair(with *account) {
	s.Account, s.Code, s.CodeEnds = with, "", time.Time{}
	s.Unlogged = append(s.Unlogged, accessChange{ID: uuid.NewString(), Granted: true, Account: with.Name})
}

// unpair also ends a pairing that has begun. device is the one on which the owner does this.
func (s *setup) unpair(device string) {
	if s.Account != nil {
		s.Unlogged = append(s.Unlogged, accessChange{ID: uuid.NewString(), Account: s.Account.Name, Device: device})
	}
	s.Account, s.Code, s.CodeEnds = nil, "", time.Time{}
}

// view is all that the owner's clients are told.
func (s *setup) view() *pb.Telegram {
	view := &pb.Telegram{State: pb.TelegramState_TELEGRAM_STATE_UNPAIRED, Username: s.Username}
	switch {
	case s.Token == "":
		view.State = pb.TelegramState_TELEGRAM_STATE_OFF
	case s.Account != nil:
		view.State = pb.TelegramState_TELEGRAM_STATE_PAIRED
		view.Account = &pb.TelegramAccount{Name: s.Account.Name, PairedAt: timestamppb.New(s.Account.PairedAt)}
	case s.isPairing():
		view.State = pb.TelegramState_TELEGRAM_STATE_PAIRING
		view.Pairing = &pb.TelegramCode{
			Code:      s.Code,
			Url:       "https://t.me/" + s.Username + "?start=" + s.Code,
			ExpiresAt: timestamppb.New(s.CodeEnds),
		}
	}
	return view
}
