package systest_test

import (
	"testing"

	"bellteam/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
