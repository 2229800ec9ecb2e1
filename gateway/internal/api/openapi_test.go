package api

import (
	"bytes"
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "write docs/openapi.json")

func TestCommittedDocumentIsCurrent(t *testing.T) {
	const path = "../../../docs/openapi.json"
	document, err := newAPI(Config{}).document()
	if err == nil && *update {
		err = os.WriteFile(path, document, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if committed, _ := os.ReadFile(path); !bytes.Equal(committed, document) {
		t.Error("docs/openapi.json is stale: run `make generate`")
	}
}
