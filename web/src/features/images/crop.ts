export interface Size {
  width: number;
  height: number;
}

/** A square of a picture: its centre in the picture's pixels, and how far it is zoomed in from the largest. */
export interface Crop {
  x: number;
  y: number;
  zoom: number;
}

export const MAX_ZOOM = 3;

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

export const sideOf = (picture: Size, zoom: number) => Math.min(picture.width, picture.height) / zoom;

/** The nearest crop that lies wholly within the picture. */
export function confine(picture: Size, crop: Crop): Crop {
  const zoom = clamp(crop.zoom, 1, MAX_ZOOM);
  const half = sideOf(picture, zoom) / 2;
  return { x: clamp(crop.x, half, picture.width - half), y: clamp(crop.y, half, picture.height - half), zoom };
}
