import { api } from "../../api/client";
import { Fault } from "../../api/fault";
import { browserName } from "../../lib/browser";
import { language } from "../../lib/i18n";
import { stored } from "../../lib/stored";
import workerUrl from "./serviceWorker?worker&url";
import { t } from "./text";

/** The id under which the server knows this browser. */
export const ownDeviceId = stored("pushDevice", "");

/** Why this browser cannot subscribe, if it cannot. */
export function whyCannotSubscribe(): string | undefined {
  if (!isSecureContext) return t.needsHttps;
  if (!("PushManager" in window && "Notification" in window)) return t.unsupported;
  if (Notification.permission === "denied") return t.blocked;
}

export async function subscribe(): Promise<void> {
  // First of all, since Safari asks only straight after a tap.
  if ((await Notification.requestPermission()) !== "granted") throw new Fault("PAGE_ERROR", t.blocked);
  const { publicKey } = await api.get("/api/notifications/browsers/key");
  await navigator.serviceWorker.register(workerUrl);
  const { pushManager } = await navigator.serviceWorker.ready;
  // An earlier one may be dead, or bound to another key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey });
  const { endpoint, keys: { p256dh = "", auth = "" } = {} } = subscription.toJSON();
  const body = {
    endpoint,
    keys: { p256dh, auth },
    server: location.origin,
    name: browserName(),
    language: language.value,
  };
  const { device } = await api.post("/api/notifications/browsers", { body });
  ownDeviceId.value = device.id;
}

export async function forget(deviceId: string): Promise<void> {
  await api.delete("/api/notifications/devices/{deviceId}", { path: { deviceId } });
  if (deviceId !== ownDeviceId.value) return;
  ownDeviceId.value = "";
  // That ends its subscription too. Chromium can take long, so nothing waits for it.
  void navigator.serviceWorker.getRegistration().then((worker) => worker?.unregister());
}
