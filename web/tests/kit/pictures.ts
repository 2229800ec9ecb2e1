import type { Page } from "@playwright/test";

interface Picture {
  name?: string;
  width?: number;
  height?: number;
  /** The colours of its left and its right half. */
  halves?: [string, string];
  mimeType?: string;
}

/** A picture as a file to pick. */
export async function picture(page: Page, options: Picture = {}) {
  const { name = "picture.png", width = 320, height = 240, halves = ["red", "blue"], mimeType = "image/png" } = options;
  const url = await page.evaluate(
    ({ width, height, halves, mimeType }) => {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const context = canvas.getContext("2d") as CanvasRenderingContext2D;
      halves.forEach((colour, side) => {
        context.fillStyle = colour;
        context.fillRect((side * width) / 2, 0, width / 2, height);
      });
      return canvas.toDataURL(mimeType);
    },
    { width, height, halves, mimeType },
  );
  return { name, mimeType, buffer: Buffer.from(url.split(",")[1] ?? "", "base64") };
}

/** Marks a JPEG as a phone does when it is held upright: to be shown turned a quarter clockwise. */
export function heldUpright(jpeg: Buffer): Buffer {
  const exif = "ffe10022" + "457869660000" + "4d4d002a00000008" + "0001" + "011200030000000100060000" + "00000000";
  return Buffer.concat([jpeg.subarray(0, 2), Buffer.from(exif, "hex"), jpeg.subarray(2)]);
}

/** A stored image's size, and whether its top left, top right and bottom left corners are red or blue. */
export function inspect(page: Page, url: string) {
  return page.evaluate(async (url) => {
    const headers = { Authorization: `Bearer ${localStorage.getItem("bellteam:token")}` };
    const bitmap = await createImageBitmap(await (await fetch(url, { headers })).blob());
    const { width, height } = bitmap;
    const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
    context.drawImage(bitmap, 0, 0);
    const colour = (x: number, y: number) => ((context.getImageData(x, y, 1, 1).data[0] ?? 0) > 128 ? "red" : "blue");
    return { width, height, corners: [colour(4, 4), colour(width - 4, 4), colour(4, height - 4)] };
  }, url);
}
