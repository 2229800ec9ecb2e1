import { api } from "../../api/client";
import type { GetControlResponse } from "../../api/schema";
import { resource } from "../../live/resource";

export const control = resource<GetControlResponse>("/api/control", { changes: ["control"] });

export const updateControl = (changes: Partial<GetControlResponse>) =>
  api.patch("/api/control", changes).then(control.reload);
