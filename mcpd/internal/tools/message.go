package tools

import (
	"context"
	"mime"
	"path"
	"slices"

	"bellteam/internal/content/attachment"
	"bellteam/internal/content/picture"
	"bellteam/internal/content/text"
	pb "bellteam/proto/bellteam/v1"
)

// pageCharacters are shared among the messages of a page of history, but each may have minCharacters.
const (
	pageCharacters = 10_000
	minCharacters  = 1_000
)

var fileArg = optional("file", "Path in your folder")

func (t *tools) messageTools() []tool {
	return []tool{
		{
			name: "sendmessage", description: "Send a message to a bot or the owner. Returns at once; an answer comes as a new message.",
			args: []arg{
				required("target", `Bot's id or name, or "user"`),
				required("message", ""),
				optional("image", "File path"),
				fileArg,
			},
			handler: reply(t.sendMessage),
		},
		{
			name: "send_user_message", description: "Pass the owner's request on to a bot, marked with your name. Only when the owner asks you to.",
			args: []arg{required("target", "Bot's id or name"), required("message", "")}, handler: reply(t.sendForOwner),
		},
		{
			name: "list_messages", description: "Read the latest page of a bot's chat, oldest first. Long texts are cut, less so with a smaller limit.", self: true,
			args:    []arg{botID, optional("limit", "Default 10"), optional("before", "Item id, for the page before it")},
			handler: reply(t.listMessages),
		},
		{
			name: "list_queued_messages", description: "List the messages that bots are working on or have waiting.", paged: "items",
			args: []arg{optional("botId", "Default: all bots")}, handler: call(t.messages.ListQueue),
		},
	}
}

func (t *tools) sendMessage(ctx context.Context, args *pb.SendMessageArguments) (*pb.SendMessageResponse, error) {
	return t.messages.SendMessage(ctx, &pb.SendMessageRequest{Target: args.GetTarget(), Message: args.GetMessage(), ImagePath: args.GetImage(), FilePath: args.GetFile()})
}

func (t *tools) sendForOwner(ctx context.Context, request *pb.SendMessageRequest) (*pb.SendMessageResponse, error) {
	request.ForOwner = true
	return t.messages.SendMessage(ctx, request)
}

func (t *tools) listMessages(ctx context.Context, request *pb.ListMessagesRequest) (*pb.MessagesResult, error) {
	for {
		page, err := t.messages.ListMessages(ctx, request)
		if err != nil || len(page.GetItems()) == 0 {
			return new(pb.MessagesResult), err
		}
		request.Before = page.GetItems()[0].GetId()
		// Cards are between the owner and one bot. A page of nothing else would give no id to go on from.
		items := slices.DeleteFunc(page.GetItems(), func(item *pb.Item) bool { return item.GetCard() != nil })
		if len(items) > 0 || !page.GetHasMore() {
			return t.fit(items, page.GetHasMore()), nil
		}
	}
}

// fit keeps as many of the newest items as a page has room for.
func (t *tools) fit(items []*pb.Item, hasMore bool) *pb.MessagesResult {
	result, size := &pb.MessagesResult{HasMore: hasMore}, 0
	for _, item := range slices.Backward(items) {
		shown := t.showItem(item, max(pageCharacters/len(items), minCharacters))
		if size += len(results.Marshal(shown)); size > maxPageBytes && len(result.GetItems()) > 0 {
			result.HasMore = true
			break
		}
		result.Items = append(result.Items, shown)
	}
	slices.Reverse(result.GetItems())
	return result
}

func (t *tools) showItem(item *pb.Item, characters int) *pb.ToolItem {
	whole := item.GetMessage()
	item.Message = text.Cut(whole, characters)
	shown := &pb.ToolItem{Item: item, Truncated: item.GetMessage() != whole}
	for _, url := range item.GetImageUrls() {
		shown.ImageAssets = append(shown.ImageAssets, &pb.Asset{
			Owner: path.Base(path.Dir(url)), File: path.Base(url),
			Mime: mime.TypeByExtension(path.Ext(url)), Path: picture.AssetAt(t.Root, url).Path,
		})
		shown.ImageAsset = shown.GetImageAssets()[0]
	}
	for _, file := range item.GetFiles() {
		shown.FilePaths = append(shown.FilePaths, attachment.Path(t.Root, file))
	}
	return shown
}
