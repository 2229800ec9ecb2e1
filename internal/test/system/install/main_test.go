package install_test

import (
	"testing"

	"bellteam/internal/test/testenv"
	"bellteam/internal/test/trespass"
)

func TestMain(m *testing.M) {
	trespass.RunIfProbe()
	testenv.Main(m)
}
