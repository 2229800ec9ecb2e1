package diagnostic

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// Import adds the original's rows, which its file has as the API gives them.
func Import(ctx context.Context, im *importer.Import, tx *changelog.Tx) error {
	const name = "logs/diagnostics.json"
	var objects []jsontext.Value
	if !im.ReadJSON(name, &objects) {
		return nil
	}
	for i, object := range objects {
		row := new(pb.Diagnostic)
		err := wire.FromJSON(&pb.Json{Text: object}, row)
		if err != nil || row.GetFingerprint() == "" || row.GetLastSeen() == nil || row.GetStatus() != open && row.GetStatus() != resolved {
			im.Skip(importer.Place{Name: name}, fmt.Sprintf("row %d cannot be understood", i+1))
			continue
		}
		known, err := find(ctx, tx, row.GetFingerprint())
		if known == nil && err == nil {
			im.Count("diagnostics")
			err = save(ctx, tx, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
