import { download } from "../api/download";
import { toastFault } from "./toast";

/** Makes every download link to the API work. The link is `aria-busy` while its file is on its way. */
export function handleDownloads(): void {
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    if (!link?.hasAttribute("download") || link.origin !== location.origin || !link.pathname.startsWith("/api/"))
      return;
    event.preventDefault();
    if (link.ariaBusy) return;
    link.ariaBusy = "true";
    void download(link.pathname + link.search, link.download)
      .catch(toastFault)
      .finally(() => (link.ariaBusy = null));
  });
}
