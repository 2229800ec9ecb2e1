import { replaceToken, token } from "../api/credential";

/**
 * Signs in with the key that v0.1 kept in this browser, which may be the person's only copy.
 * True means that the page is about to load again.
 */
export function takeOverTeamKey(): boolean {
  try {
    const key = localStorage.getItem("teamKey");
    localStorage.removeItem("teamKey");
    if (!key || token) return false;
    replaceToken(encodeURIComponent(key));
    return true;
  } catch {
    return false; // Storage is switched off.
  }
}
