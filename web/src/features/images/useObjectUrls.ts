import { useEffect, useMemo } from "preact/hooks";

/** Addresses for images that are still on this device, freed when they are no longer shown. */
export function useObjectUrls(blobs: Blob[]): string[] {
  const urls = useMemo(() => blobs.map((blob) => URL.createObjectURL(blob)), [blobs]);
  useEffect(() => () => urls.forEach((url) => URL.revokeObjectURL(url)), [urls]);
  return urls;
}
