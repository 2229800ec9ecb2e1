import { computed, effect } from "@preact/signals";
import { UserRound } from "lucide-preact";
import { api } from "../../api/client";
import type { GetOwnerResponse } from "../../api/schema";
import { resource } from "../../live/resource";
import { avatarSrc, type Face } from "../../ui/Avatar";

export const owner = resource<GetOwnerResponse>("/api/owner?avatar=omit", { changes: ["owner"] });

export const ownerFace = computed<Face>(() => {
  const { name = "", avatarVersion } = owner.data.value?.owner ?? {};
  return { name, color: "brass", icon: UserRound, src: avatarSrc("/api/owner", avatarVersion) };
});

export const deviceTimezone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Gives the owner this device's time zone, if no device has given one yet. */
export function adoptTimezone(): void {
  let tried = false;
  effect(() => {
    if (tried || owner.data.value?.owner?.timezone !== "") return;
    tried = true;
    // The next visit tries again, and the profile has a field for it.
    api.patch("/api/owner", { timezone: deviceTimezone() }).catch(() => {});
  });
}
