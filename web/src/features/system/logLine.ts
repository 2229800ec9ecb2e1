/** A line of a daemon's JSON log as "12:00:05 INFO message key=value". Any other, such as a panic's, stays as it is. */
export function readable(line: string): string {
  try {
    const { time, level, msg, ...fields } = JSON.parse(line) as Record<string, unknown>;
    if (typeof time !== "string") return line;
    const pairs = Object.entries(fields)
      .filter(([key]) => key !== "daemon")
      .map(([key, value]) => `${key}=${JSON.stringify(value).replace(/^"(\S+)"$/, "$1")}`);
    return [new Date(time).toTimeString().slice(0, 8), level, msg, ...pairs].join(" ");
  } catch {
    return line;
  }
}
