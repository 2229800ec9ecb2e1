import { expect, test } from "@playwright/test";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import ts from "typescript";

const source = resolve(import.meta.dirname, "../src");

/** Each module of the app with those that it imports, for a type, a value or a lazy screen. */
function readImports(): Map<string, string[]> {
  const modules = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
  const importsOf = (module: string) =>
    ts
      .preProcessFile(readFileSync(join(source, module), "utf8"))
      .importedFiles.map(({ fileName }) => join(dirname(module), fileName.replace(/\?.*/, "")))
      .flatMap((name) => modules.filter((other) => other === name || other.replace(/(\/index)?\.tsx?$/, "") === name));
  return new Map(modules.map((module) => [module, importsOf(module)]));
}

function findCycles(imports: Map<string, string[]>): string[] {
  const cycles: string[] = [];
  const visited = new Set<string>();
  function visit(module: string, importers: string[]) {
    const chain = [...importers, module];
    if (importers.includes(module)) cycles.push(chain.slice(chain.indexOf(module)).join(" > "));
    if (visited.has(module)) return;
    visited.add(module);
    for (const imported of imports.get(module) ?? []) visit(imported, chain);
  }
  for (const module of imports.keys()) visit(module, []);
  return cycles;
}

test("no module imports itself, directly or through others @desk", () => {
  const imports = readImports();
  expect(findCycles(imports)).toEqual([]);

  // The same check finds a cycle once there is one.
  imports.get("api/fault.ts")?.push("api/client.ts");
  expect(findCycles(imports)).not.toEqual([]);
});
