import { signal, type Signal } from "@preact/signals";
import { fetchPicture } from "../../ui";

const SAMPLE = 16;

const tints = new Map<string, Signal<string | undefined>>();

/** The colour that stands for an avatar, once its picture has loaded. */
export function tintOf(src: string): string | undefined {
  let tint = tints.get(src);
  if (!tint) {
    const measured = (tint = signal<string>());
    tints.set(src, measured);
    // A picture that does not load leaves the bot's own colour.
    void measure(src).then(
      (color) => (measured.value = color),
      () => undefined,
    );
  }
  return tint.value;
}

async function measure(src: string): Promise<string | undefined> {
  const picture = await createImageBitmap(await fetchPicture(src));
  const canvas = Object.assign(document.createElement("canvas"), { width: SAMPLE, height: SAMPLE }).getContext("2d");
  canvas?.drawImage(picture, 0, 0, SAMPLE, SAMPLE);
  return canvas ? dominant(canvas.getImageData(0, 0, SAMPLE, SAMPLE).data) : undefined;
}

/** The mean of the largest group of like pixels, in which vivid ones count most. A plain mean would be mud. */
function dominant(pixels: Uint8ClampedArray): string | undefined {
  const groups = new Map<number, { weight: number; sum: number[] }>();
  for (let at = 0; at < pixels.length; at += 4) {
    const [red = 0, green = 0, blue = 0, alpha = 0] = pixels.subarray(at, at + 4);
    const weight = alpha * (Math.max(red, green, blue) - Math.min(red, green, blue) + 4);
    const key = ((red >> 6) << 4) | ((green >> 6) << 2) | (blue >> 6);
    const group = groups.get(key) ?? { weight: 0, sum: [] };
    const sum = [red, green, blue].map((channel, index) => (group.sum[index] ?? 0) + channel * weight);
    groups.set(key, { weight: group.weight + weight, sum });
  }
  const [largest] = [...groups.values()].sort((a, b) => b.weight - a.weight);
  return largest?.weight ? `rgb(${largest.sum.map((sum) => Math.round(sum / largest.weight)).join(" ")})` : undefined;
}
