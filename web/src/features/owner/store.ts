import { computed, effect } from "@preact/signals";
import { UserRound } from "lucide-preact";
import { api } from "../../api/client";
import { language } from "../../lib/i18n";
import { deviceZone } from "../../lib/time";
import { resource } from "../../live/resource";
import { avatarSrc, type Face } from "../../ui";

export const owner = resource("/api/owner", { query: { avatar: "omit" }, changes: ["owner"] });

/** The server's name for an owner who has given none, in this device's language. Any other stays as it is. */
const localName = (name: string) => (name === "Owner" && language.value === "ja" ? "オーナー" : name);

export const ownerFace = computed<Face>(() => {
  const { name = "", avatarVersion } = owner.data.value?.owner ?? {};
  return { name: localName(name), color: "brass", icon: UserRound, src: avatarSrc("/api/owner", avatarVersion) };
});

/** Gives the owner this device's time zone, and a name in its language, if no device has been here yet. */
export function adoptLocale(): void {
  let tried = false;
  effect(() => {
    if (tried || owner.data.value?.owner?.timezone !== "") return;
    tried = true;
    const name = localName(owner.data.value.owner.name);
    // The next visit tries again, and the profile has fields for both.
    api.patch("/api/owner", { body: { timezone: deviceZone(), name } }).catch(() => {});
  });
}
