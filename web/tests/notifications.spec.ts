import { createECDH, generateKeyPairSync, randomBytes } from "node:crypto";
import type { GetSilenceResponse } from "../src/api/schema";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";
import { findChromium } from "./kit/chromium";

// The headless shell shows no notifications. Under a name in .localhost the page is a secure context.
test.use({
  launchOptions: {
    executablePath: findChromium("chromium"),
    args: ["--host-resolver-rules=MAP bellteam.local 127.0.0.1", "--disable-gpu"],
  },
});

/** What the test sees of the service worker's scope. */
declare const self: EventTarget & { registration: ServiceWorkerRegistration; shown?: Notification[] };
declare const NotificationEvent: new (type: string, init: { notification?: Notification }) => Event;

test("a browser subscribes, shows a push, and a tap opens its conversation @desk", async ({
  page,
  context,
  server,
}) => {
  const [bot, origin] = [await server.createBot("Research"), `http://bellteam.localhost:${server.port}`];
  await page.goto("/settings/notifications");
  await expect(page.getByText("only over HTTPS")).toBeVisible();
  await expect(page.getByRole("button", { name: "Notify this browser" })).toBeDisabled();

  // The browser's own push service is on the internet, so the subscription is made up. Nothing is sent to it.
  const keys = {
    p256dh: createECDH("prime256v1").generateKeys("base64url"),
    auth: randomBytes(16).toString("base64url"),
  };
  await context.addInitScript(
    (json) => {
      PushManager.prototype.getSubscription = () => Promise.resolve(null);
      PushManager.prototype.subscribe = () => Promise.resolve({ toJSON: () => json } as unknown as PushSubscription);
    },
    { endpoint: "https://push.example/1", keys },
  );
  await context.grantPermissions(["notifications"], { origin });
  await page.goto(`${origin}/settings/notifications`);
  const started = context.waitForEvent("serviceworker");
  await page.getByRole("button", { name: "Notify this browser" }).click();
  await expect(page.getByText("This browser", { exact: true })).toBeVisible();

  const [worker, devtools] = [await started, await context.newCDPSession(page)];
  // A push needs a worker that has been activated.
  const activated = new Promise<string>((resolve) =>
    devtools.on("ServiceWorker.workerVersionUpdated", ({ versions }) => {
      const ours = versions.find(({ scriptURL, status }) => scriptURL === worker.url() && status === "activated");
      if (ours) resolve(ours.registrationId);
    }),
  );
  await devtools.send("ServiceWorker.enable");
  const registrationId = await activated;

  // Chromium stores a notification before it shows it, and getNotifications() deletes any that is stored but not shown.
  // Polling would therefore destroy it now and then, so the list is read only once showNotification() has finished.
  await worker.evaluate(() => {
    const { registration } = self;
    const show = registration.showNotification.bind(registration);
    registration.showNotification = async (...parameters) => {
      await show(...parameters);
      self.shown = await registration.getNotifications();
    };
  });
  const data = JSON.stringify({ title: "Research", body: "New reply", kind: "reply", id: "m1", path: bot.url });
  await devtools.send("ServiceWorker.deliverPushMessage", { origin, registrationId, data });
  await expect
    .poll(() => worker.evaluate(() => self.shown?.map(({ title, body }) => `${title}: ${body}`)))
    .toEqual(["Research: New reply"]);

  await (await context.newPage()).goto(`${origin}/api/session`); // The newest tab is not the app.
  await worker.evaluate(() => {
    const notification = self.shown?.[0];
    // Only a real tap may prolong the worker's life or take the focus.
    const waitUntil = (work: Promise<unknown>) => work.catch(() => {});
    self.dispatchEvent(Object.assign(new NotificationEvent("notificationclick", { notification }), { waitUntil }));
  });
  await expect(page).toHaveURL(origin + bot.url);

  await page.bringToFront();
  await page.goBack();
  await page.getByRole("button", { name: /^Stop notifying Chrome/ }).click();
  await expect(page.getByText("No device gets notifications yet.")).toBeVisible();
});

test("the owner adds Apple's key, sets quiet hours, mutes a bot and resolves a diagnostic @desk", async ({
  page,
  server,
}) => {
  const bot = await server.createBot("Research");
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
  await page.goto("/settings/notifications");
  await page.getByRole("switch", { name: "Quiet hours" }).check();
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("button", { name: "Add a key" }).click();
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "AuthKey_KEY1234567.p8", mimeType: "text/plain", buffer: Buffer.from(key) });
  await page.getByLabel("Team ID").fill("TEAM123456");
  await page.getByLabel("bundle ID").fill("com.example.bellteam");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save" }).last().click();
  await expect(page.getByRole("link", { name: "Apple’s push service" })).toContainText("Ready");

  await page.goto(`${bot.url}/notifications`);
  await page.getByRole("switch", { name: "Mute" }).click();
  await expect
    .poll(() => server.api<GetSilenceResponse>("GET /api/notifications/silence"))
    .toEqual({ quietHours: { from: "22:00", until: "07:00" }, muted: [`bots/${bot.id}`] });

  await server.api("POST /api/diagnostics", { code: "IOS_HANG", module: "app", diagnostic_log: "<b>seconds=3</b>" });
  await page.goto("/settings/system");
  const row = page.getByRole("group", { name: "IOS_HANG" });
  await row.getByRole("button", { name: "Newest log" }).click();
  await expect(row).toContainText("<b>seconds=3</b>");
  await row.getByRole("button", { name: "Mark as resolved" }).click();
  await expect(row.getByText("Resolved")).toBeVisible();
});
