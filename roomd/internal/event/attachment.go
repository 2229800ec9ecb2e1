package event

import (
	"context"
	"fmt"
	"mime"
	"path"

	"bellteam/internal/content/attachment"
	"bellteam/internal/content/blob"
	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// attachmentID has the post's cursor and the attachment's place in it. Guests fetch one as they do a blob.
const attachmentID = "post-%d-%d"

// attachmentsOf gives a post's images and then its files.
func attachmentsOf(root layout.Root, post *pb.Item) (all []*pb.GetBlobResponse) {
	for i, url := range post.GetImageUrls() {
		image := &pb.Blob{Name: fmt.Sprint("image-", i+1, path.Ext(url)), Type: mime.TypeByExtension(path.Ext(url))}
		all = append(all, &pb.GetBlobResponse{Blob: image, Path: picture.AssetAt(root, url).Path})
	}
	for _, file := range post.GetFiles() {
		all = append(all, &pb.GetBlobResponse{Blob: &pb.Blob{Name: file.GetName(), Type: blob.Opaque}, Path: attachment.Path(root, file)})
	}
	for i, one := range all {
		one.Blob.Id = fmt.Sprintf(attachmentID, post.GetSequence(), i+1)
	}
	return all
}

// showAttachments says what a post has, and where on the guests' listener.
func showAttachments(post *pb.Item) (shown []map[string]string) {
	for _, one := range attachmentsOf("", post) {
		file := one.GetBlob()
		shown = append(shown, map[string]string{"name": file.GetName(), "type": file.GetType(), "url": "/rooms/" + RoomOf(post) + "/blobs/" + file.GetId()})
	}
	return shown
}

// AttachedTo gives the cursor in an attachment's id, and 0 for any other id.
func AttachedTo(id string) (cursor int64) {
	_, _ = fmt.Sscanf(id, attachmentID, &cursor, new(int))
	return cursor
}

// ErrNoAttachment is also for one that the caller may not read.
var ErrNoAttachment = fault.NotFound(blob.CodeNotFound, "No post that you can read has such an attachment. Use a url from a message's attachments.")

// Attachment finds an image or a file of one of a room's posts.
func Attachment(ctx context.Context, db sqlite.Querier, root layout.Root, roomID, id string) (*pb.GetBlobResponse, error) {
	post, err := readPost(ctx, db, `events WHERE room_id = ? AND cursor = ? AND type = 'post'`, roomID, AttachedTo(id))
	if err != nil {
		return nil, err
	}
	for _, one := range attachmentsOf(root, post) {
		if one.GetBlob().GetId() == id {
			return one, nil
		}
	}
	return nil, ErrNoAttachment
}
