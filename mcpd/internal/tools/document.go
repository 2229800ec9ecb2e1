package tools

import (
	"context"
	"slices"

	"bellteam/internal/content/shareddoc"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

func (t *tools) documentTools() []tool {
	documents := pb.NewDocumentServiceClient(t.Roomd)
	one := func(more ...arg) []arg {
		return slices.Concat([]arg{roomID, required("kind", ""), required("name", "")}, more)
	}
	return []tool{
		{
			name: "list_documents", description: "List or search a room's shared documents.", paged: "documents",
			args: []arg{roomID, optional("query", "")}, handler: reply(t.listDocuments),
		},
		{name: "read_document", description: "Read a shared document.", args: one(optional("version", "")), handler: reply(t.readDocument)},
		{
			name: "write_document", description: "Save a shared document in Markdown. Others' changes are merged.",
			args: one(required("content", ""), optional("baseVersion", "The one you edited")), handler: reply(t.writeDocument),
		},
		{name: "delete_document", description: "Delete a shared document. Its versions stay.", args: one(), handler: call(documents.DeleteDocument)},
	}
}

func (t *tools) listDocuments(ctx context.Context, request *pb.ListDocumentsRequest) (*pb.ListDocumentsResponse, error) {
	listed, err := pb.NewDocumentServiceClient(t.Roomd).ListDocuments(ctx, request)
	for _, found := range listed.GetDocuments() {
		found.Excerpt = shareddoc.Marked(found.GetExcerpt(), found.GetUntrusted() && found.GetExcerpt() != "")
	}
	return listed, err
}

// readDocument gives no part of a long text, which a model might write back as the whole.
func (t *tools) readDocument(ctx context.Context, request *pb.GetDocumentRequest) (*pb.GetDocumentResponse, error) {
	found, err := pb.NewDocumentServiceClient(t.Roomd).GetDocument(ctx, request)
	if len(found.GetContent()) > maxPageBytes {
		return nil, fault.Conflict("DOCUMENT_TOO_LONG_FOR_TOOL", "The text has %d bytes, too many for a tool's result. The newest is the file %s/%s in your folder.",
			len(found.GetContent()), shareddoc.BotFolder(request.GetRoomId()), shareddoc.NameOf(found.GetDocument()).Path())
	}
	if err == nil {
		found.Content = shareddoc.Marked(found.GetContent(), found.GetDocument().GetUntrusted())
	}
	return found, err
}

// writeDocument without a base only creates, so that no bot replaces a text that it has not read.
func (t *tools) writeDocument(ctx context.Context, request *pb.SaveDocumentRequest) (*pb.SaveDocumentResponse, error) {
	if request.GetBaseVersion() == 0 {
		request.Overwrite, request.IfMatch = true, []string{""}
	}
	saved, err := pb.NewDocumentServiceClient(t.Roomd).SaveDocument(ctx, request)
	if fault.Is(err, "DOCUMENT_CHANGED") {
		return nil, fault.Conflict("DOCUMENT_EXISTS", "There is such a document. Read it, and give its version as baseVersion.")
	}
	return saved, err
}
