package storage_test

import (
	"testing"

	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type args = systest.Object
