import { defineConfig } from "@playwright/test";
import { findChromium } from "./tests/kit/chromium";

// The headless shell is the same engine without the browser around it, and runs the tests in about half the time.
const chromium = findChromium("chromium-headless-shell", "chromium");

const desk = { viewport: { width: 1440, height: 900 } };
const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

export default defineConfig({
  testDir: "tests",
  workers: 2, // Each has a server of its own.
  forbidOnly: true,
  reporter: "list",
  // Tests wait for conditions, so long deadlines cost nothing unless one fails.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    locale: "en-US",
    timezoneId: "Asia/Tokyo",
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromium,
      args: [
        // Under this name the server is what it is on a LAN: plain HTTP/1.1, and not a secure context.
        "--host-resolver-rules=MAP bellteam.local 127.0.0.1",
        "--disable-gpu",
        "--disable-quic",
        // A microphone that beeps, and that every page may use.
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
      ],
    },
  },
  // A test runs at both sizes, unless it is tagged @desk or @phone.
  projects: process.env.BENCH
    ? [{ name: "bench", testMatch: "*.bench.ts", use: desk }]
    : [
        { name: "desk", use: desk, grepInvert: /@phone/ },
        { name: "phone", use: phone, grepInvert: /@desk/ },
      ],
});
