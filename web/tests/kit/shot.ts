export async function shot(page: any, name: string) {
  for (const colorScheme of ["dark", "light"]) { await page.emulateMedia({ colorScheme }); await page.waitForTimeout(300); await page.screenshot({ path: `/tmp/project-shots/${name}-${colorScheme}.png`, scale: "css" }); }
}
