package codex

import "testing"

func TestSparseUpdatesAreMergedByBucket(t *testing.T) {
	known := buckets{}
	for _, update := range []bucket{
		{Secondary: window{UsedPercent: 100, ResetsAt: 700}},
		{LimitID: "codex_fox", LimitName: "GPT-Spark", Primary: window{UsedPercent: 100, ResetsAt: 50}},
		{LimitID: "codex", Primary: window{UsedPercent: 3, ResetsAt: 900}},
		{LimitID: "codex_fox"},
		{LimitID: "codex_owl"},
		{LimitID: "premium"},
	} {
		known.merge(update)
	}
	for id, want := range map[string]struct {
		resetsAt int64
		model    string
	}{"codex": {700, ""}, "premium": {700, ""}, "": {700, ""}, "codex_fox": {50, "gpt-spark"}, "codex_owl": {0, "codex_owl"}} {
		if resetsAt, model := known.spent(id); resetsAt != want.resetsAt || model != want.model {
			t.Errorf("a limit in %q resets at %d and holds %q, want %v", id, resetsAt, model, want)
		}
	}
}
