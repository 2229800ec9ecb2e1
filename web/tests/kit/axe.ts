import { expect, type Page } from "@playwright/test";
import axe from "axe-core";

/** Fails on anything that axe finds serious or critical on the screen as it is, in either theme. */
export async function expectAccessible(page: Page): Promise<void> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    // Without motion, no colour is caught halfway through a transition.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    const { violations } = await page.evaluate(
      (only) => {
        const options: axe.RunOptions = { resultTypes: ["violations"], runOnly: only };
        return (window as unknown as { axe: typeof axe }).axe.run(options);
      },
      colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined,
    );
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect.soft(serious, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
}
