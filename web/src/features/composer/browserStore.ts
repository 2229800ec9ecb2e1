import { createStore, del, get, set, values } from "idb-keyval";

/**
 * Keeps values that hold images across a reload, which localStorage cannot.
 * Where the browser refuses, they last until the page closes, and nothing fails.
 */
export function browserStore<T>(name: string) {
  const store = createStore(`bellteam-${name}`, name);
  const tabs = new BroadcastChannel(`bellteam-${name}`);
  const announce = (key: string, change: Promise<void>) => change.then(() => tabs.postMessage(key)).catch(() => {});
  const read = (key: string) => get<T>(key, store).catch(() => undefined);
  return {
    get: read,
    all: () => values<T>(store).catch((): T[] => []),
    put: (key: string, value: T) => announce(key, set(key, value, store)),
    remove: (key: string) => announce(key, del(key, store)),
    /** Hears what other tabs put, and with no value what they remove. */
    onChange(handle: (key: string, value?: T) => void) {
      tabs.addEventListener("message", ({ data: key }: MessageEvent<string>) => {
        void read(key).then((value) => handle(key, value));
      });
    },
  };
}
