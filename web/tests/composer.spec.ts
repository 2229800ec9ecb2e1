import { expect, test, withoutCli } from "./kit";
import { heldUpright, inspect, picture } from "./kit/pictures";

test("Enter is a newline, and the Enter of an IME submits nothing anywhere", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops");
  const cdp = await page.context().newCDPSession(page);
  const confirmConversion = async (text: string, modifiers = 0) => {
    await cdp.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    await cdp.send("Input.dispatchKeyEvent", { type: "keyDown", key: "Enter", windowsVirtualKeyCode: 229, modifiers });
    await cdp.send("Input.insertText", { text });
  };

  await page.goto("/");
  await expect(page.getByRole("link", { name: "Ops" })).toBeVisible();
  await page.getByRole("searchbox").focus();
  await confirmConversion("ｏｐ");
  await expect(page.getByRole("searchbox")).toHaveValue("ｏｐ");
  await expect(page).toHaveURL("/");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(bot.url);

  await chat.box.fill("一行目");
  await chat.box.press("Enter");
  const control = 2;
  await confirmConversion("二行目", control);
  await expect(chat.box).toHaveValue("一行目\n二行目");
  await chat.box.press("Control+Enter");
  await expect(chat.bubbles).toHaveCount(2);
  expect((await bot.items()).map(({ message }) => message)).toEqual(["一行目\n二行目", "echo: 一行目\n二行目"]);
});

test("each conversation keeps its draft, images too, across a reload", async ({ page, server, chat }) => {
  const [ops, research] = [await server.createBot("Ops"), await server.createBot("Research")];
  const attached = page.getByRole("list", { name: "Attachments" }).locator("img");
  await page.goto(ops.url);
  await page.locator(".composer [type=file]").setInputFiles(await picture(page));
  await expect(attached).toHaveCount(1);
  await chat.box.fill("For Ops");

  await page.goto(research.url);
  await expect(chat.box).toHaveValue("");
  await chat.box.fill("For Research");
  await page.reload();
  await expect(chat.box).toHaveValue("For Research");
  await expect(attached).toHaveCount(0);

  await page.goto(ops.url);
  await expect(chat.box).toHaveValue("For Ops");
  await expect(attached).toHaveCount(1);
});

test("images are picked, pasted and dropped, and show as a stack with a viewer", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops");
  await page.goto(bot.url);
  const picker = page.locator(".composer [type=file]");

  await picker.setInputFiles({ name: "notes.png", mimeType: "image/png", buffer: Buffer.from("only text") });
  await page.getByRole("button", { name: "Remove notes.png" }).click();

  const photo = await picture(page, { name: "photo.jpg", mimeType: "image/jpeg", width: 4000, height: 3000 });
  await picker.setInputFiles({ ...photo, buffer: heldUpright(photo.buffer) });
  await expect(page.locator(".attachments img")).toHaveCount(1);
  // A JPEG under a PNG's name, which the server would refuse as it is.
  const misnamed = [...(await picture(page, { mimeType: "image/jpeg" })).buffer];
  await chat.box.evaluate((box, bytes) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "misnamed.png", { type: "image/png" }));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData: data, bubbles: true }));
    box.dispatchEvent(new DragEvent("drop", { dataTransfer: data, bubbles: true }));
    box.dispatchEvent(new DragEvent("drop", { dataTransfer: data, bubbles: true }));
  }, misnamed);
  await expect(page.locator(".attachments img")).toHaveCount(4);
  await page.getByRole("button", { name: "Remove image 4" }).click();
  await chat.send("Look");
  await expect(page.locator(".attachments")).toHaveCount(0);
  await expect(page.getByRole("img", { name: "Delivered" })).toBeVisible();

  const [sent] = await bot.items();
  expect(sent?.image_urls).toHaveLength(3);
  const upright = { width: 1920, height: 2560, corners: ["red", "red", "blue"] };
  expect(await inspect(page, sent?.image_urls?.[0] ?? "")).toEqual(upright);

  const stack = page.getByRole("button", { name: "Open 3 images" });
  await expect(stack).toHaveText("3 images");
  await stack.click();
  const viewer = page.getByRole("dialog");
  await expect(viewer.getByRole("status")).toHaveText("1 / 3");
  await viewer.getByRole("button", { name: "Next image" }).click();
  const second = await inspect(page, sent?.image_urls?.[1] ?? "");
  expect(second.width).not.toBe(upright.width);
  await expect(viewer.getByRole("img", { name: "Image 2" })).toHaveJSProperty("naturalWidth", second.width);
  await page.mouse.move(280, 300);
  await page.mouse.down();
  await page.mouse.move(120, 300);
  await page.mouse.up();
  await expect(viewer.getByRole("status")).toHaveText("3 / 3");
  await page.keyboard.press("ArrowLeft");
  await expect(viewer.getByRole("status")).toHaveText("2 / 3");
  await viewer.getByRole("button", { name: "Image 1" }).click();
  await expect(viewer.getByRole("status")).toHaveText("1 / 3");
  await page.keyboard.press("Escape");
  await expect(stack).toBeFocused();

  await stack.click();
  await expect(viewer).toBeVisible();
  await page.goBack();
  await expect(viewer).toBeHidden();
  await expect(page).toHaveURL(bot.url);
});

test("text and images that the server refuses come back to the box", async ({ page, server, chat }) => {
  const bot = await server.createBot("Ops", withoutCli);
  await page.goto(bot.url);
  await page.locator(".composer [type=file]").setInputFiles(await picture(page));
  let answer = () => {};
  const held = new Promise<void>((resolve) => (answer = resolve));
  await page.route("**/messages", (route) => held.then(() => route.continue()));

  await chat.send("First");
  await expect(chat.row("First").getByRole("img", { name: "Sending" })).toBeVisible();
  await expect(page.locator(".attachments")).toHaveCount(0);
  await expect(chat.box).toHaveValue("");
  await chat.box.fill("Typed meanwhile");
  answer();

  await expect(chat.box).toHaveValue("First\n\nTyped meanwhile");
  await expect(page.locator(".attachments img")).toHaveCount(1);
});
