import { signal, type Signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { fetchFile } from "../api/client";
import { on } from "../live/events";

interface Props {
  src?: string;
  alt: string;
  draggable?: boolean;
  decoding?: "async";
  onError?: () => void;
}

/**
 * An <img> that can also show a picture of the API, whose request needs the token. One that fails is
 * asked for again when the connection is back.
 */
export function Picture({ src, ...rest }: Props) {
  const shared = useMemo(() => (src?.startsWith("/api/") ? sharedPicture(src) : undefined), [src]);
  useLayoutEffect(() => shared?.hold(), [shared]);
  return <img {...rest} src={shared ? shared.address.value : src} />;
}

interface SharedPicture {
  /** Undefined until it has come. */
  address: Signal<string | undefined>;
  /** Keeps it in memory. Returns a way to let go. */
  hold(): () => void;
  /** Asks again, if it has failed. */
  retry(): void;
}

/** A picture that nothing shows is kept this long, so that going back to a screen does not make it blink. */
const KEEP_FOR = 60_000;
/** It is no image, so the <img> fails as it would have by itself. */
const BROKEN = "data:,";

const pictures = new Map<string, SharedPicture>();

function sharedPicture(url: string): SharedPicture {
  const known = pictures.get(url);
  // Before the <img> is drawn, which would report the old failure as its own.
  known?.retry();
  if (known) return known;

  const address = signal<string>();
  const load = () =>
    fetchPicture(url).then(
      (content) => (address.value = URL.createObjectURL(content)),
      () => (address.value = BROKEN),
    );
  let loaded = load();
  let holders = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function retry() {
    if (address.peek() !== BROKEN) return;
    address.value = undefined;
    loaded = load();
  }
  const stopRetrying = on("resync", retry);

  function forget() {
    pictures.delete(url);
    stopRetrying();
    void loaded.then((made) => URL.revokeObjectURL(made));
  }

  function hold() {
    holders++;
    clearTimeout(timer);
    return () => {
      if (--holders === 0) timer = setTimeout(forget, KEEP_FOR);
    };
  }
  pictures.set(url, { address, hold, retry });
  return { address, hold, retry };
}

/** Takes only bitmaps: an SVG at an address of the app's origin could be opened as a page. */
export async function fetchPicture(url: string): Promise<Blob> {
  const content = await (await fetchFile(url)).blob();
  if (!/^image\/[a-z]+$/.test(content.type)) throw new Error(`${content.type} is not a picture.`);
  return content;
}
