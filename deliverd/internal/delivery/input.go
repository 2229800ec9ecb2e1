package delivery

import (
	"context"
	"strings"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/prompt"
	"bellteam/internal/content/attachment"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// input is a delivery as its CLI gets it.
func (l *lane) input(ctx context.Context, db sqlite.Querier, seat seatRow, r *record, changedInstructions []string) (*pb.Input, error) {
	if r.isCompaction() {
		return &pb.Input{DeliveryId: r.inputID, Text: r.envelope.GetText(), Compact: true}, nil
	}
	missed, err := r.contexts(ctx, db)
	if err != nil {
		return nil, err
	}
	for i, message := range missed.Messages {
		if missed.Messages[i], err = l.give(message); err != nil {
			return nil, err
		}
	}
	catchUp, err := l.catchUp(ctx, db, seat)
	if err != nil {
		return nil, err
	}
	input := &pb.Input{DeliveryId: r.inputID, Context: paragraphs(catchUp, prompt.Context(changedInstructions, missed))}
	for _, stored := range r.messagesFor(seat) {
		envelope, err := l.give(stored)
		if err != nil {
			return nil, err
		}
		input.Text = paragraphs(input.GetText(), prompt.Message(envelope))
		input.ImagePaths = append(input.ImagePaths, envelope.GetImagePaths()...)
	}
	return input, nil
}

// paragraphs joins two texts, of which either may be empty.
func paragraphs(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }

// give puts the images and files of a stored envelope within the bot's reach, and gives a copy with their whole paths.
func (l *lane) give(stored *pb.Envelope) (envelope *pb.Envelope, err error) {
	envelope = proto.CloneOf(stored)
	envelope.Text = locatedText(l.Root, stored)
	for i, path := range envelope.GetImagePaths() {
		if envelope.ImagePaths[i], err = attachment.Give(l.Root, l.botID, path); err != nil {
			return nil, err
		}
	}
	if path := envelope.GetQuote().GetWholePath(); path != "" {
		if envelope.Quote.WholePath, err = attachment.Give(l.Root, l.botID, path); err != nil {
			return nil, err
		}
	}
	for _, label := range envelope.GetLabels() {
		if label.GetName() != attachment.LabelName {
			continue
		}
		if label.Value, err = attachment.Give(l.Root, l.botID, label.GetValue()); err != nil {
			return nil, err
		}
	}
	return envelope, nil
}

// locatedText gives a stored envelope's text with a secret's whole path. The data folder may have moved since it was stored.
func locatedText(root layout.Root, stored *pb.Envelope) string {
	path := stored.GetSecretPath()
	if path == "" {
		return stored.GetText()
	}
	return strings.ReplaceAll(stored.GetText(), "`"+path+"`", "`"+root.Path(path)+"`")
}
