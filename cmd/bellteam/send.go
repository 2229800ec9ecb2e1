package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/content/attachment"
	pb "bellteam/proto/bellteam/v1"
)

// maxSendBytes is the server's limit. The files are held in memory, so that a send which is cut off can be repeated.
const maxSendBytes = 96 << 20

type sendCommand struct {
	serverFlags
	chatArgument

	Text    []string `arg:"" optional:"" help:"The message, in one or several words. A - at either end adds standard input there, and so does no text at all. Put -- before a word that starts with a dash."`
	Attach  []string `short:"a" sep:"none" placeholder:"FILE" help:"An image or a file to send along. May be repeated."`
	To      []string `sep:"none" placeholder:"BOT" help:"In a room: a member who is to answer. May be repeated."`
	ReplyTo string   `placeholder:"ID" help:"The message that this one answers."`
	NoWait  bool     `help:"Print the message's id, and do not wait for the answer."`

	message string
}

// Validate reads the message, so that a missing one is told with the usage.
func (c *sendCommand) Validate() error {
	words := c.Text
	isPiped := len(words)+len(c.Attach) == 0 && c.Chat != "" && !inputIsTerminal()
	isInputFirst := false
	if last := len(words) - 1; last >= 0 && words[last] == "-" {
		words, isPiped = words[:last], true
	} else if last > 0 && words[0] == "-" {
		words, isPiped, isInputFirst = words[1:], true, true
	}
	if c.message = strings.Join(words, " "); isPiped {
		input, err := readInput()
		if err != nil {
			return fmt.Errorf("%w, so send it as a file with --attach", err)
		}
		parts := []string{c.message, strings.TrimRight(input, "\n")}
		if isInputFirst {
			slices.Reverse(parts)
		}
		c.message = strings.TrimSpace(strings.Join(parts, "\n\n"))
	}
	if c.message == "" && len(c.Text)+len(c.Attach) == 0 {
		return errors.New("there is no message")
	}
	return nil
}

func (c *sendCommand) Run(ctx context.Context, s *session) error {
	to, err := c.find(ctx, s)
	if err != nil {
		return err
	}
	if err := to.checkTargets(c.To); err != nil {
		return err
	}
	form, err := c.form()
	if err != nil {
		return err
	}
	sent, err := post(ctx, s, to, form)
	switch {
	case err != nil && s.IsUp != nil && !s.IsUp():
		return explainStop(api.ErrStopped)
	case err != nil:
		return err
	case c.NoWait:
		return s.print(fmt.Sprintln(sent))
	}
	return explainStop(awaitAnswers(ctx, s, to, sent))
}

func explainStop(err error) error {
	if errors.Is(err, api.ErrStopped) {
		return errors.New("BellTeam stopped before the answer came; the chat will show what became of the message")
	}
	return err
}

// post sends a message, and gives its id.
func post(ctx context.Context, s *session, to chat, form api.Encoded) (string, error) {
	if to.isRoom() {
		sent := new(pb.SendPostResponse)
		err := s.call(ctx, http.MethodPost, to.path("messages"), form, sent)
		return sent.GetReceipt().GetId(), err
	}
	sent := new(pb.SendMessageResponse)
	err := s.call(ctx, http.MethodPost, to.path("messages"), form, sent)
	if reason := sent.GetReceipt().GetReason(); reason != "" {
		remark("The message is saved, and waits: %s.", reason)
	}
	return sent.GetReceipt().GetDeliveryId(), err
}

var imageTypes = []string{"image/png", "image/jpeg", "image/webp", "image/gif"}

func (c *sendCommand) form() (api.Encoded, error) {
	var encoded bytes.Buffer // Writes to it do not fail.
	form := multipart.NewWriter(&encoded)
	body, _ := form.CreateFormField("body")
	if err := json.NewEncoder(body).Encode(api.Object{"message": c.message, "via": "cli", "targets": c.To, "replyTo": c.ReplyTo}); err != nil {
		return api.Encoded{}, err
	}
	for _, path := range c.Attach {
		content, err := readFile(path, attachment.MaxBytes)
		if err != nil {
			return api.Encoded{}, err
		}
		if encoded.Len()+len(content) > maxSendBytes {
			return api.Encoded{}, fmt.Errorf("the files are larger than %d MiB together: send them in several messages", maxSendBytes>>20)
		}
		kind, mediaType := "files", http.DetectContentType(content)
		if slices.Contains(imageTypes, mediaType) {
			kind = "images"
		}
		part, _ := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(kind, attachment.Name(filepath.Base(path)))},
			"Content-Type":        {mediaType},
		})
		_, _ = part.Write(content)
	}
	err := form.Close()
	return api.Encoded{Type: form.FormDataContentType(), Bytes: encoded.Bytes()}, err
}
