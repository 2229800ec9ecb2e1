package systest

import (
	"fmt"
	"net/http"
	"path/filepath"
	"time"
)

// AddSchedule gives the new schedule's path. Without a kind, it is not due for months.
func (s *Server) AddSchedule(holderPath string, fields Object) string {
	if fields["kind"] == nil {
		fields["kind"], fields["expression"] = "cron", fmt.Sprintf("0 0 1 %d *", time.Now().AddDate(0, 6, 0).Month())
	}
	return holderPath + "/schedules/" + s.Do("POST "+holderPath+"/schedules", fields).Has(http.StatusCreated).Text("schedule.id")
}

// RunNow runs the schedule at path.
func (s *Server) RunNow(path string) {
	s.Do("POST "+path+"/run", nil).Has(http.StatusAccepted).Is(`{"ran":%q, "skipped":"<absent>"}`, filepath.Base(path))
}

// AwaitRuns waits until a schedule's history has exactly these runs.
func (s *Server) AwaitRuns(path, runs string, args ...any) {
	s.tb.Helper()
	Eventually(s.tb, func() error { return s.Get(path+"/runs").Fits(`{"runs":[`+runs+`]}`, args...) })
}
