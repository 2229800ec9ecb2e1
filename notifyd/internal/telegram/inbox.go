package telegram

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/timeline/paging"
	"bellteam/internal/wait"
	"bellteam/notifyd/internal/telegram/botapi"
	pb "bellteam/proto/bellteam/v1"
)

// albumWait is how long the parts of an album have to arrive. Telegram sends them one by one, and marks none as the last.
const albumWait = time.Second

// emptyInbox passes the owner's messages on until ctx ends. Each chat has its own worker, since a send waits for its
// bot's CLI to start.
func (s *session) emptyInbox(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	var busy sync.Map
	for {
		var waiting []chat
		persist(ctx, "read the inbox from Telegram", func() (err error) { waiting, err = s.store.waitingChats(ctx); return err })
		for _, to := range waiting {
			if _, isBusy := busy.LoadOrStore(to, true); !isBusy {
				workers.Go(func() {
					persist(ctx, "pass on a message from Telegram", func() error { return s.passAll(ctx, to) })
					busy.Delete(to)
					wait.Nudge(s.drafted)
				})
			}
		}
		if ctx.Err() != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-s.drafted:
		}
	}
}

func (s *session) passAll(ctx context.Context, to chat) error {
	for {
		d, err := s.store.oldest(ctx, to)
		switch {
		case d == nil || err != nil:
			return err
		case d.album == "":
			err = s.pass(ctx, d)
		case wait.For(ctx, albumWait):
			err = s.store.closeAlbum(ctx, d)
		default:
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}

// pass sends a draft, and tells the owner if it waits or is refused. A repeat after a crash has the same key.
func (s *session) pass(ctx context.Context, d *draft) error {
	itemID, remark, err := s.deliver(ctx, d)
	switch {
	case fault.Is(err, "BOT_NOT_FOUND"), fault.Is(err, "ROOM_NOT_FOUND"), fault.Is(err, "ROOM_ARCHIVED"):
		remark = fmt.Sprintf(s.words.notSent, s.words.chatGone)
	case isFinal(err):
		remark = fmt.Sprintf(s.words.notSent, fault.From(err).Message)
	case err != nil:
		return err
	}
	if err := s.store.remember(ctx, d.messageID, keyOf(d.messageID, "own"), subject{chat: d.chat, itemID: itemID}); err != nil {
		return err
	}
	if remark = joinTexts(d.Remark, remark); remark != "" {
		if err := s.answer(ctx, d.messageID, "outcome", remark); err != nil {
			return err
		}
	}
	wait.Nudge(s.written)
	return s.store.dequeue(ctx, d)
}

// deliver gives the id of the new item, and anything that the owner should know of it.
func (s *session) deliver(ctx context.Context, d *draft) (itemID, remark string, err error) {
	if err := s.transcribe(ctx, d); err != nil {
		return "", "", err
	}
	folder := s.Root.ThisRun("telegram-" + strconv.Itoa(d.messageID))
	defer os.RemoveAll(folder)
	message, err := s.compose(ctx, d, folder)
	if err != nil {
		return "", "", err
	}
	send := s.sendToBot
	if _, roomID := d.chat.ids(); roomID != "" {
		send = s.sendToRoom
	}
	itemID, remark, err = send(ctx, d.chat, message)
	if fault.Is(err, paging.CodeNotFound) { // What it replies to has gone, which leaves the message worth sending.
		message.ReplyTo = ""
		return send(ctx, d.chat, message)
	}
	return itemID, remark, err
}

// compose fetches a draft's files into folder.
func (s *session) compose(ctx context.Context, d *draft, folder string) (*pb.SendMessageRequest, error) {
	message := &pb.SendMessageRequest{
		Message:        d.Text,
		ReplyTo:        d.ReplyTo,
		Via:            via,
		IdempotencyKey: rpc.DeriveID(via, fmt.Sprint(s.setup.BotID, s.setup.Account.ID, d.messageID)),
	}
	for i, file := range d.Files {
		content, err := s.download(ctx, file)
		if err != nil {
			return nil, err
		}
		if file.IsPhoto {
			message.Images = append(message.Images, &pb.Upload{Mime: "image/jpeg", Data: content})
			continue
		}
		upload := &pb.Upload{Name: file.Name, Path: filepath.Join(folder, strconv.Itoa(i))}
		if err := cmp.Or(os.MkdirAll(folder, 0o700), os.WriteFile(upload.GetPath(), content, 0o600)); err != nil {
			return nil, err
		}
		message.Files = append(message.Files, upload)
	}
	switch {
	case d.Author != "":
		quote := guestsQuote(d.Author, message.GetMessage())
		quote.ImageCount, quote.FileCount = int32(len(message.GetImages())), int32(len(message.GetFiles()))
		message.Forwarded, message.Message, message.ReplyTo = quote, "", ""
	case d.Quoted != "":
		message.Forwarded = guestsQuote(d.QuotedAuthor, d.Quoted)
	}
	return message, nil
}

// guestsQuote is how somebody else's words go, so that they never pass for the owner's.
func guestsQuote(author, words string) *pb.Quote {
	return &pb.Quote{Forwarded: true, Sender: &pb.Identity{Id: untrusted.GuestPrefix + via, Name: author}, Text: words}
}

func (s *session) download(ctx context.Context, file draftFile) (content []byte, err error) {
	if file.Size > botapi.MaxDownloadBytes {
		return nil, fault.Invalid("FILE_TOO_LARGE", s.words.tooLarge, file.Name)
	}
	err = s.call(ctx, sending, func() (err error) {
		content, err = s.api.Download(ctx, file.ID)
		return err
	})
	if botapi.IsRefusal(err) {
		return nil, fault.Upstream("FILE_NOT_FOUND", s.words.notFetched, file.Name, err)
	}
	return content, err
}

func (s *session) sendToBot(ctx context.Context, to chat, message *pb.SendMessageRequest) (itemID, remark string, err error) {
	message.Target, _ = to.ids()
	sent, err := s.messages.SendMessage(ctx, message)
	itemID = sent.GetReceipt().GetDeliveryId()
	if sent.GetReceipt().GetDelivery() != pb.Acceptance_ACCEPTANCE_QUEUED {
		return itemID, "", err
	}
	found, _ := s.messages.GetMessage(ctx, &pb.GetMessageRequest{BotId: message.GetTarget(), MessageId: itemID})
	return itemID, fmt.Sprintf(s.words.waits, found.GetItem().GetReasonMessage()), nil
}

func (s *session) sendToRoom(ctx context.Context, to chat, message *pb.SendMessageRequest) (itemID, remark string, err error) {
	_, roomID := to.ids()
	sent, err := s.posts.SendPost(ctx, &pb.SendPostRequest{
		RoomId:         roomID,
		Message:        message.GetMessage(),
		Images:         message.GetImages(),
		Files:          message.GetFiles(),
		ReplyTo:        message.GetReplyTo(),
		Forwarded:      message.GetForwarded(),
		Via:            message.GetVia(),
		IdempotencyKey: message.GetIdempotencyKey(),
	})
	receipt := sent.GetReceipt()
	switch {
	case receipt.GetRoutingError() != nil:
		remark = fmt.Sprintf(s.words.unanswered, receipt.GetRoutingError().GetMessage())
	case len(receipt.GetFailedTargets()) > 0:
		remark = fmt.Sprintf(s.words.unanswered, receipt.GetFailedTargets()[0].GetReason().GetMessage())
	case receipt.GetDelivery() == pb.PostOutcome_POST_OUTCOME_POSTED:
		remark = s.words.nobodyAnswers
	case receipt.GetDelivery() == pb.PostOutcome_POST_OUTCOME_QUEUED:
		found, _ := s.posts.GetPost(ctx, &pb.GetPostRequest{RoomId: roomID, MessageId: receipt.GetId()})
		var why string
		for _, delivery := range found.GetItem().GetPost().GetDeliveries() {
			why = cmp.Or(why, delivery.GetReasonMessage())
		}
		remark = fmt.Sprintf(s.words.waits, why)
	}
	return receipt.GetId(), remark, err
}
