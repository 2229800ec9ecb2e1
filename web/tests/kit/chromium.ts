import { chromium } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Gives CHROMIUM, or the first of these programs on PATH, or else the browser that Playwright has downloaded. */
export function findChromium(...names: string[]): string {
  // A snap has a /tmp of its own, where it cannot see the tests' files.
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.startsWith("/snap/"));
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM ?? paths.find((path) => existsSync(path)) ?? chromium.executablePath();
}
