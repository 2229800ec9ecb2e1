import type { BotMcpServer } from "../../api/schema";

const quote = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** The command with its arguments, as the server splits it again. */
export const commandLine = ({ command, args = [] }: Pick<BotMcpServer, "command" | "args">) =>
  command ? [command, ...args].map(quote).join(" ") : "";

/** A line for each name, to which a new value can be added. */
export const linesOf = (values: Record<string, string> = {}, separator: string) =>
  Object.keys(values)
    .map((name) => name + separator)
    .join("\n");

/** Reads lines such as NAME=value. A value may stand in quotes, as it does in a shell. */
export function valuesOf(lines: string, separator: string): Record<string, string> {
  const entries = lines
    .split("\n")
    .filter((line) => line.trim())
    .map((line): [string, string] => {
      const [name = "", ...rest] = line.split(separator);
      const value = rest.join(separator).trim();
      return [name.trim(), value.replace(/^(["'])(.*)\1$/, "$2")];
    });
  return Object.fromEntries(entries);
}
