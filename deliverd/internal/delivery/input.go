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
func (l *lane) input(ctx context.Context, db sqlite.Querier, r *record, changedInstructions []string) (*pb.Input, error) {
	missed, err := r.contexts(ctx, db)
	for i, message := range missed.Messages {
		missed.Messages[i] = located(l.Root, message)
	}
	envelope := located(l.Root, r.envelope)
	return &pb.Input{
		DeliveryId: r.GetId(), Context: prompt.Context(changedInstructions, missed),
		Text: prompt.Message(envelope), ImagePaths: envelope.GetImagePaths(),
	}, err
}

// located gives a copy of a stored envelope with whole paths. The data folder may have moved since it was stored.
func located(root layout.Root, stored *pb.Envelope) *pb.Envelope {
	envelope := proto.CloneOf(stored)
	for i, path := range envelope.GetImagePaths() {
		envelope.ImagePaths[i] = root.Path(path)
	}
	for _, label := range envelope.GetLabels() {
		if label.GetName() == attachment.LabelName {
			label.Value = root.Path(label.GetValue())
		}
	}
	if path := envelope.GetSecretPath(); path != "" {
		envelope.Text = strings.ReplaceAll(envelope.GetText(), "`"+path+"`", "`"+root.Path(path)+"`")
	}
	return envelope
}
