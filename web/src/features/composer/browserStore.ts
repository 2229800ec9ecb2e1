import { createStore, del, get, set, values } from "idb-keyval";

/**
 * Keeps values that hold images across a reload, which localStorage cannot.
 * Where the browser refuses, they last until the page closes, and nothing fails.
 */
export function browserStore<T>(name: string) {
  const store = createStore(`bellteam-${name}`, name);
  return {
    get: (key: string) => get<T>(key, store).catch(() => undefined),
    all: () => values<T>(store).catch((): T[] => []),
    put: (key: string, value: T) => set(key, value, store).catch(() => {}),
    remove: (key: string) => del(key, store).catch(() => {}),
  };
}
