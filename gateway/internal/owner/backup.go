package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) backupRoutes() []route.Route {
	backups := pb.NewBackupServiceClient(a.Supervisor)
	return []route.Route{
		route.Call("GET /api/system/backups", backups.ListBackups).
			Doc("List the backups in the data folder."),
		route.Call("POST /api/system/backups", backups.StartBackup).
			Doc("Begin a backup, unless one is under way.").
			Status(http.StatusAccepted),
	}
}
