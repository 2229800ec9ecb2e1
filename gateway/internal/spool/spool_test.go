package spool_test

import (
	"os"
	"path/filepath"
	"testing"

	"bellteam/gateway/internal/spool"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

func TestANewGatewayClearsLeftoversButNotAnUploadUnderWay(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "spool")
	batch, upload := spool.Batch{Dir: dir}, &pb.Upload{Data: []byte("image")}
	for _, err := range []error{spool.Clear(dir), batch.Take(upload), os.WriteFile(filepath.Join(dir, "left"), nil, 0o600), spool.Clear(dir)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if data, err := os.ReadFile(upload.GetPath()); string(data) != "image" || upload.GetData() != nil {
		t.Fatalf("the upload is %v, and its file has %q, %v", upload, data, err)
	}
	batch.Remove()
	if _, err := os.Stat(upload.GetPath()); err == nil {
		t.Error("the upload outlived its request")
	}
	err := spool.Clear(dir)
	if left, _ := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("%v is left, %v", left, err)
	}
}

func TestUploadsPastALimitAreRefused(t *testing.T) {
	batch := spool.Batch{Dir: t.TempDir()}
	defer batch.Remove()
	if err := batch.Take(&pb.Upload{Data: make([]byte, 25<<20+1)}); !fault.Is(err, "IMAGE_FILE_TOO_LARGE") {
		t.Errorf("a large image gave %v", err)
	}
	for range 999 {
		if err := batch.Take(new(pb.Upload)); err != nil {
			t.Fatal(err)
		}
	}
	if err := batch.Take(new(pb.Upload)); !fault.Is(err, "IMAGE_INVALID") {
		t.Errorf("image 1,001 gave %v", err)
	}
}
