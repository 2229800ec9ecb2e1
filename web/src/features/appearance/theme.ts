import { effect } from "@preact/signals";
import { language } from "../../lib/i18n";
import { stored } from "../../lib/stored";
import { media } from "../../lib/viewport";

export const themeChoice = stored<"auto" | "light" | "dark">("theme", "auto");

const deviceIsDark = media("(prefers-color-scheme: dark)");

export function applyAppearance(): void {
  const root = document.documentElement;
  effect(() => {
    root.lang = language.value;
    root.dataset.theme = themeChoice.value === "auto" ? (deviceIsDark.value ? "dark" : "light") : themeChoice.value;
    // A phone paints its status bar in this.
    const surface = getComputedStyle(document.body).backgroundColor;
    document.querySelector("meta[name=theme-color]")?.setAttribute("content", surface);
  });
}
