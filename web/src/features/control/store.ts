import { api } from "../../api/client";
import type { UpdateControlRequest } from "../../api/schema";
import { resource } from "../../live/resource";

export const control = resource("/api/control", { changes: ["control"] });

export const updateControl = (body: UpdateControlRequest) => api.patch("/api/control", { body }).then(control.reload);
