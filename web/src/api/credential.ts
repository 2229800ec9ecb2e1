// This browser's secret. It is no cookie, since a browser would send that to every port of the host, and so to any
// page that a bot serves there. localStorage belongs to this origin alone.

const KEY = "bellteam:token";

function read(): string {
  // The shared worker has no localStorage, and is given the token as its name.
  if (!("document" in globalThis)) return self.name;
  try {
    return localStorage.getItem(KEY) ?? "";
  } catch {
    return ""; // Storage is switched off, which the pairing screen explains.
  }
}

/** Empty where the browser is not paired. It never changes while a page is open. */
export const token = read();

/** The headers of every request to the API. */
export const authorization = (): Record<string, string> => (token ? { Authorization: `Bearer ${token}` } : {});

/** Starts the page afresh, so that nothing stays of what it read under the old token. */
export function replaceToken(next: string): void {
  // Another tab may have been paired meanwhile.
  if (next || read() === token) localStorage.setItem(KEY, next);
  location.reload();
}

/** Has this page follow when another tab is paired or signs out. */
export function followToken(): void {
  addEventListener("storage", () => read() !== token && location.reload());
}
