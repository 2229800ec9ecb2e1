import { signal, type Signal } from "@preact/signals";

/** A signal that this device remembers and its tabs share. */
export function stored<T>(name: string, initial: T): Signal<T> {
  const key = `bellteam:${name}`;
  const read = (): T => {
    try {
      return (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? initial;
    } catch {
      return initial;
    }
  };

  let saved = read();
  const value = signal(saved);
  value.subscribe((next) => {
    if (next === saved) return;
    saved = next;
    try {
      if (next === initial) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(next));
    } catch {
      // Storage is full or switched off. The value still holds until the page closes.
    }
  });
  addEventListener("storage", (event) => {
    if (event.key === key) value.value = saved = read();
  });
  // A page that comes back from the browser's cache has heard nothing meanwhile.
  addEventListener("pageshow", ({ persisted }) => persisted && (value.value = saved = read()));
  return value;
}
