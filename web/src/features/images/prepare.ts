import { Fault } from "../../api/fault";
import { t } from "./text";

const LONGEST_EDGE = 2560;
const LARGEST_FILE = 25 * 2 ** 20;

/** Decodes a file by its contents, the right way up. */
export async function decode(file: File): Promise<ImageBitmap> {
  try {
    return await createImageBitmap(file);
  } catch {
    throw new Fault("IMAGE_UNREADABLE", t.unreadable(file.name));
  }
}

/**
 * Makes a picked file fit to send. Drawing it afresh scales it, turns its pixels upright for models that ignore
 * EXIF, drops the place where it was taken, and makes its type true. A GIF goes as it is, to keep it moving.
 */
export async function prepareImage(file: File): Promise<Blob> {
  const bitmap = await decode(file);
  const isGif = (await file.slice(0, 4).text()) === "GIF8";
  const image = isGif ? new Blob([await file.arrayBuffer()], { type: "image/gif" }) : await redraw(bitmap, file.type);
  bitmap.close();
  if (image.size > LARGEST_FILE) throw new Fault("IMAGE_TOO_LARGE", t.tooLarge(file.name));
  return image;
}

function redraw(bitmap: ImageBitmap, type: string): Promise<Blob> {
  const scale = Math.min(1, LONGEST_EDGE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale)];
  const keepsType = type === "image/png" || type === "image/webp";
  return paint(width, height, keepsType ? type : "image/jpeg", (context) =>
    context.drawImage(bitmap, 0, 0, width, height),
  );
}

/** Encodes what `draw` paints. A browser that cannot write the type gives a PNG. */
export function paint(
  width: number,
  height: number,
  type: string,
  draw: (context: OffscreenCanvasRenderingContext2D) => void,
): Promise<Blob> {
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The browser has no memory left for the image.");
  context.imageSmoothingQuality = "high";
  draw(context);
  return canvas.convertToBlob({ type, quality: 0.88 });
}
