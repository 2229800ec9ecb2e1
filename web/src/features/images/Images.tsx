import "./images.css";
import { Image, ImageOff } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { on } from "../../live/events";
import { Picture } from "../../ui";
import { t } from "./text";
import { Viewer } from "./Viewer";

/** A message's images: one as it is, several as a fanned stack. Those that were not kept show as their count. */
export function Images({ urls, count = 0 }: { urls: string[]; count?: number }) {
  const [viewing, setViewing] = useState(false);
  const [broken, setBroken] = useState(false);
  // A Picture that is shown anew is fetched again.
  const retry = () => setBroken(false);
  useEffect(() => (broken ? on("resync", retry) : undefined), [broken]);

  if (urls.length === 0 && count === 0) return null;
  if (urls.length === 0) {
    return (
      <span class="images-absent">
        <Image size={15} aria-hidden />
        {t.count(count)}
      </span>
    );
  }
  if (broken) {
    return (
      <button type="button" class="images-absent" onClick={retry}>
        <ImageOff size={15} aria-hidden />
        {t.broken}
      </button>
    );
  }
  const several = urls.length > 1;
  return (
    <>
      <button
        type="button"
        class={several ? "images-fan" : "images-one"}
        aria-label={t.open(urls.length)}
        onClick={() => setViewing(true)}
      >
        {urls.slice(0, 3).map((url) => (
          <Picture src={url} alt="" decoding="async" onError={() => setBroken(!several)} />
        ))}
        {several && <span>{t.count(urls.length)}</span>}
      </button>
      {viewing && <Viewer urls={urls} onClose={() => setViewing(false)} />}
    </>
  );
}
