import { Fault } from "../../api/fault";
import { prepareImage } from "../images/prepare";
import { t } from "./text";

const LARGEST_FILE = 25 * 2 ** 20;

/** The pictures that the model is shown, and the files that the bot gets as they are. */
export interface Attached {
  images: Blob[];
  files: File[];
}

export const hasAny = ({ images, files }: Attached) => images.length + files.length > 0;

export const joined = (first: Attached, second: Attached): Attached => ({
  images: [...first.images, ...second.images],
  files: [...first.files, ...second.files],
});

export const without = (all: Attached, some: Attached): Attached => ({
  images: all.images.filter((image) => !some.images.includes(image)),
  files: all.files.filter((file) => !some.files.includes(file)),
});

/** A picture that this browser cannot read, or that is a drawing, goes as a file. */
export async function prepare(picked: File): Promise<Attached> {
  if (picked.type.startsWith("image/") && picked.type !== "image/svg+xml") {
    try {
      return { images: [await prepareImage(picked)], files: [] };
    } catch (error) {
      if ((error as Fault).code !== "IMAGE_UNREADABLE") throw error;
    }
  }
  if (picked.size > LARGEST_FILE) throw new Fault("ATTACHMENT_TOO_LARGE", t.fileTooLarge(picked.name));
  // A picked file only points to the disk, and could not be sent once it had changed there.
  const content = await picked.arrayBuffer().catch(() => {
    throw new Fault("ATTACHMENT_UNREADABLE", t.fileUnreadable(picked.name));
  });
  return { images: [], files: [new File([content], picked.name)] };
}
