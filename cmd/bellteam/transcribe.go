package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"bellteam/internal/content/attachment"
	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

type transcribeCommand struct {
	File string `arg:"" type:"existingfile" help:"A .wav, .ogg, .webm, .mp3, .mp4, .m4a or .flac file."`
}

func (c *transcribeCommand) Run(ctx context.Context, root layout.Root) error {
	if info, err := os.Stat(c.File); err == nil && info.Size() > attachment.MaxBytes {
		return fmt.Errorf("%s is larger than %d MiB", c.File, attachment.MaxBytes>>20)
	}
	audio, err := os.ReadFile(c.File)
	if err != nil {
		return err
	}
	conn, err := connect(root, daemon.Notifyd)
	if err != nil {
		return err
	}
	defer conn.Close()
	mediaType := "audio/" + strings.TrimPrefix(filepath.Ext(c.File), ".")
	heard, err := pb.NewVoiceServiceClient(conn).Transcribe(ctx, &pb.TranscribeRequest{Audio: audio, MediaType: mediaType})
	if err == nil {
		_, err = fmt.Println(printable(heard.GetText()))
	}
	return err
}
