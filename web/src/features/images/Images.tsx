import "./images.css";
import { Image, ImageOff } from "lucide-preact";
import { useState } from "preact/hooks";
import { Picture } from "../../ui";
import { t } from "./text";
import { Viewer } from "./Viewer";

/** A message's images: one as it is, several as a fanned stack. Those that were not kept show as their count. */
export function Images({ urls, count = 0 }: { urls: string[]; count?: number }) {
  const [viewing, setViewing] = useState(false);
  const [broken, setBroken] = useState(false);

  if (urls.length === 0 && count === 0) return null;
  if (urls.length === 0 || broken) {
    return (
      <span class="images-absent">
        {broken ? <ImageOff size={15} aria-hidden /> : <Image size={15} aria-hidden />}
        {broken ? t.broken : t.count(count)}
      </span>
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
