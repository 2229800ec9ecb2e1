package systest

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/textproto"
	"strings"
)

// A FormPart is one field or file of a Form.
type FormPart struct{ Field, Name, Mime, Content string }

// FormHeader goes with a Form.
const FormHeader = "Content-Type: multipart/form-data; boundary=next-part"

// Form gives a send as a browser writes it.
func Form(body string, parts ...FormPart) []byte {
	var out bytes.Buffer
	form := multipart.NewWriter(&out)
	_ = form.SetBoundary("next-part") // A buffer takes every write.
	for _, part := range append(parts, FormPart{Field: "body", Content: body}) {
		w, _ := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {fmt.Sprintf(`form-data; name="%s"; filename="%s"`, part.Field, strings.ReplaceAll(part.Name, `"`, "%22"))},
			"Content-Type":        {part.Mime},
		})
		_, _ = w.Write([]byte(part.Content))
	}
	_ = form.Close()
	return out.Bytes()
}
