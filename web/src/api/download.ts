import { fetchFile } from "./client";

// A browser reads the file from its address some time after the click.
const KEEP_FOR = 60_000;

/** Saves a file of the API. A plain link would not carry the token. */
export async function download(url: string, name: string): Promise<void> {
  saveFile(await (await fetchFile(url)).blob(), name || (url.split("/").at(-1) ?? ""));
}

export function saveFile(content: Blob, name: string): void {
  // An address of this kind has the app's origin, so it must never open as a page.
  const href = URL.createObjectURL(content.slice(0, content.size, "application/octet-stream"));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FOR);
}
