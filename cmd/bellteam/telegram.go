package main

import (
	"context"
	"fmt"

	"github.com/skip2/go-qrcode"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

type telegramCommand struct {
	Status telegramStatusCommand `cmd:"" default:"1" help:"Say which account is paired, and whether messages pass."`
	Token  telegramTokenCommand  `cmd:"" help:"Read the bot's token from standard input, save it, and begin pairing."`
	Pair   telegramPairCommand   `cmd:"" help:"Print a link and a QR code that pair one Telegram account."`
	Unpair telegramUnpairCommand `cmd:"" help:"Shut the paired account out."`
	Off    telegramOffCommand    `cmd:"" help:"Unpair, and forget the token."`
}

// withTelegram prints how things stand after change.
func withTelegram(ctx context.Context, root layout.Root, change func(pb.TelegramServiceClient) error) error {
	conn, err := connect(root, daemon.Notifyd)
	if err != nil {
		return err
	}
	defer conn.Close()
	client := pb.NewTelegramServiceClient(conn)
	if err := change(client); err != nil {
		return err
	}
	found, err := client.GetTelegram(ctx, &pb.GetTelegramRequest{})
	if err != nil {
		return err
	}
	return printTelegram(found.GetTelegram())
}

func printTelegram(telegram *pb.Telegram) error {
	switch name := "@" + telegram.GetUsername(); telegram.GetState() {
	case pb.TelegramState_TELEGRAM_STATE_PAIRED:
		fmt.Printf("%s is paired with %s.\n", name, printable(telegram.GetAccount().GetName()))
	case pb.TelegramState_TELEGRAM_STATE_PAIRING:
		pairing := telegram.GetPairing()
		code, err := qrcode.New(pairing.GetUrl(), qrcode.Low)
		if err != nil {
			return err
		}
		fmt.Printf("%s\n\n%s\nOpen the link and tap Start, or send %s to %s, by %s.\n", pairing.GetUrl(), code.ToSmallString(false),
			pairing.GetCode(), name, pairing.GetExpiresAt().AsTime().Local().Format("15:04"))
	case pb.TelegramState_TELEGRAM_STATE_UNPAIRED:
		fmt.Printf("%s is paired with no account. Run `bellteam telegram pair`.\n", name)
	default:
		fmt.Println("Telegram is off. Get a token from @BotFather, and run `bellteam telegram token`.")
	}
	if problem := telegram.GetProblem(); problem != nil {
		fmt.Println(printable(problem.GetMessage()))
	}
	return nil
}

type telegramStatusCommand struct{}

func (telegramStatusCommand) Run(ctx context.Context, root layout.Root) error {
	return withTelegram(ctx, root, func(pb.TelegramServiceClient) error { return nil })
}

type telegramTokenCommand struct{}

func (telegramTokenCommand) Run(ctx context.Context, root layout.Root) error {
	return withTelegram(ctx, root, func(telegram pb.TelegramServiceClient) error {
		token, err := readSecret("The token from @BotFather")
		if err == nil {
			_, err = telegram.SetTelegramToken(ctx, &pb.SetTelegramTokenRequest{Token: token})
		}
		return err
	})
}

type telegramPairCommand struct{}

func (telegramPairCommand) Run(ctx context.Context, root layout.Root) error {
	return withTelegram(ctx, root, func(telegram pb.TelegramServiceClient) error {
		_, err := telegram.CreateTelegramCode(ctx, &pb.CreateTelegramCodeRequest{})
		return err
	})
}

type telegramUnpairCommand struct{}

func (telegramUnpairCommand) Run(ctx context.Context, root layout.Root) error {
	return withTelegram(ctx, root, func(telegram pb.TelegramServiceClient) error {
		_, err := telegram.UnpairTelegram(ctx, &pb.UnpairTelegramRequest{})
		return err
	})
}

type telegramOffCommand struct{}

func (telegramOffCommand) Run(ctx context.Context, root layout.Root) error {
	return withTelegram(ctx, root, func(telegram pb.TelegramServiceClient) error {
		_, err := telegram.DeleteTelegram(ctx, &pb.DeleteTelegramRequest{})
		return err
	})
}
