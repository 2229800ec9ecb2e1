package route

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"bellteam/gateway/internal/spool"
	"bellteam/internal/fault"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	formType        = "multipart/form-data"
	codeFormInvalid = "FORM_INVALID"
)

func formBoundary(r *http.Request) (boundary string, isForm bool) {
	mediaType, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return params["boundary"], mediaType == formType
}

func formSchema(body *jsonschema.Schema) object {
	parts := object{"type": "array", "items": object{"type": "string", "format": "binary"}}
	return object{"type": "object", "properties": object{"body": body, "images": parts, "files": parts}}
}

// cutOff is read after the body, so only an unfinished form gets to it. Without it, a form that ends in
// the middle of a part's headers would give a plain EOF, and pass for a whole one.
type cutOff struct{}

func (cutOff) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// readForm reads a send whose images and files go to the spool as they arrive, and are never in memory.
func readForm(body io.Reader, boundary string, decoder wire.Decoder, request proto.Message, uploads *spool.Batch) error {
	form := multipart.NewReader(io.MultiReader(body, strings.NewReader("\r\n"), cutOff{}), boundary)
	for {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = readPart(part, decoder, request, uploads)
		}
		if err != nil {
			return explainForm(err)
		}
	}
}

func readPart(part *multipart.Part, decoder wire.Decoder, request proto.Message, uploads *spool.Batch) error {
	upload := &pb.Upload{Mime: part.Header.Get("Content-Type")}
	switch part.FormName() {
	case "body":
		body := request.ProtoReflect().New().Interface()
		err := decoder.Decode(part, body)
		proto.Merge(request, body)
		if fault.Is(err, "INVALID_JSON") {
			_, cut := io.Copy(io.Discard, part) // The JSON may be broken only because the form is.
			err = cmp.Or(cut, err)
		}
		return err
	case "files":
		// That is how browsers and curl write a quote there.
		upload.Name = cmp.Or(strings.ReplaceAll(part.FileName(), "%22", `"`), "file")
	case "images":
	default:
		return fault.Invalid(codeFormInvalid,
			"The form has a part %.100q. It takes body, which is the JSON, images and files.", part.FormName())
	}
	fields := request.ProtoReflect()
	list := fields.Mutable(fields.Descriptor().Fields().ByName(protoreflect.Name(part.FormName()))).List()
	list.Append(protoreflect.ValueOfMessage(upload.ProtoReflect()))
	return uploads.Stream(upload, part)
}

// explainForm blames the form for any error that is not the disk's or a limit's.
func explainForm(err error) error {
	_, isFault := fault.As(err)
	_, isDisk := errors.AsType[*fs.PathError](err)
	_, isLimit := errors.AsType[*http.MaxBytesError](err)
	if isFault || isDisk || isLimit {
		return err
	}
	return fault.Invalid(codeFormInvalid, "The body is not a whole multipart form, so nothing was sent. Send it again.")
}
