import type { Page } from "@playwright/test";
import { expect, test } from "./kit";
import { expectAccessible } from "./kit/axe";

const SETTING = "PATCH /api/settings/transcription";

test.afterEach(({ server }) => server.api(SETTING, { enabled: false, values: { url: "" } }));

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

async function recordASecond(page: Page) {
  await button(page, "Dictate").click();
  await expect(page.getByRole("timer")).toHaveText(/^(?!00:00)\d\d:\d\d/);
}

test("speech joins the draft, even after a failure and a reload @desk", async ({ page, server, service, chat }) => {
  const [bot, origin] = [await server.createBot("Ops"), `http://bellteam.localhost:${server.port}`];
  await page.goto(origin + bot.url);
  await chat.box.fill("Typed before.");
  await expect(button(page, "Dictate")).toBeHidden();

  await page.goto(`${origin}/settings/features`);
  const form = page.locator("form").filter({ hasText: "Voice input" });
  await form.getByRole("switch").check();
  await form.getByLabel("Transcription URL").fill(`${service.origin}/inference`);
  await form.getByLabel("API key").fill("not-needed");
  await form.getByRole("button", { name: "Save" }).click();
  // The key is optional, so the feature stays on without it.
  await form.getByRole("button", { name: "Remove the key" }).click();
  await expect(form.getByRole("button", { name: "Remove the key" })).toBeHidden();
  await page.goto(origin + bot.url);

  await button(page, "Dictate").click();
  await button(page, "Cancel").click();

  service.answer = () => [500, { error: "out of memory" }];
  await recordASecond(page);
  await button(page, "Stop and transcribe").click();
  await expect(page.getByRole("alert")).toContainText("out of memory");
  await expectAccessible(page);
  await page.reload();

  let finish = () => {};
  const finished = new Promise<void>((resolve) => (finish = resolve));
  service.answer = () => finished.then(() => [200, { text: " Spoken.\n" }]);
  await button(page, "Try again").click();
  await expect(page.getByText("Transcribing…")).toBeVisible();
  await chat.box.fill("Typed before. And meanwhile.");
  finish();
  await expect(chat.box).toHaveValue("Typed before. And meanwhile. Spoken.");
  await expect(button(page, "Dictate")).toBeEnabled();

  // The cancelled recording went nowhere. The other went twice, as a WAV that has sound in it.
  const waves = service.bodies.map((form) => form.subarray(form.indexOf("RIFF"), form.lastIndexOf("\r\n--")));
  const [wave = Buffer.of()] = waves;
  expect(waves.map((other) => other.equals(wave))).toEqual([true, true]);
  expect([wave.readUInt16LE(22), wave.readUInt32LE(24), wave.readUInt32LE(40)]).toEqual([1, 16_000, wave.length - 44]);
  expect(wave.subarray(44).some((byte) => byte !== 0)).toBe(true);

  // Leaving the conversation ends a recording, and its text waits there.
  const other = await server.createBot("Other");
  await recordASecond(page);
  await page.locator(".entry").filter({ hasText: "Other" }).click();
  await expect(page).toHaveURL(origin + other.url);
  await page.goBack();
  await expect(chat.box).toHaveValue("Typed before. And meanwhile. Spoken. Spoken.");
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP" });

  test("plain HTTP has an explanation and a file picker @phone", async ({ page, server, service, chat }) => {
    await server.api(SETTING, { enabled: true, values: { url: service.origin } });
    await page.goto((await server.createBot("ミオ")).url);
    await chat.box.fill("メモです。");
    await button(page, "音声で入力").click();
    await expect(page.getByText("HTTPSかlocalhostでのみ")).toBeVisible();

    async function pickMemo() {
      const picker = page.waitForEvent("filechooser");
      await button(page, "音声ファイルを文字にする").click();
      await (await picker).setFiles({ name: "memo.m4a", mimeType: "audio/x-m4a", buffer: Buffer.from("unplayable") });
    }
    service.answer = () => [200, { text: "" }];
    await pickMemo();
    await expect(page.getByRole("alert")).toContainText("聞き取れませんでした");
    const download = page.waitForEvent("download");
    await button(page, "録音をダウンロード").click();
    expect((await download).suggestedFilename()).toBe("memo.m4a");

    service.answer = () => [200, { text: "牛乳を買う" }];
    await button(page, "再試行").click();
    await expect(chat.box).toHaveValue("メモです。牛乳を買う");
    expect(String(service.bodies.at(-1))).toContain("unplayable");

    service.answer = () => [500, {}];
    await button(page, "音声で入力").click();
    await pickMemo();
    await button(page, "録音を破棄").click();
    await page.getByRole("dialog").getByRole("button", { name: "破棄" }).click();
    await expect(button(page, "音声で入力")).toBeEnabled();

    await server.api(SETTING, { enabled: false });
    await expect(button(page, "音声で入力")).toBeHidden();
  });
});
