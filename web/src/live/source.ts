import { authorization } from "../api/credential";

/** Reads the server's events until the stream ends or `signal` aborts it. An EventSource could not send the token. */
export async function readEvents(signal: AbortSignal, onEvent: (event: string, data: string) => void): Promise<void> {
  const response = await fetch("/api/events?detail=1", { headers: authorization(), cache: "no-store", signal });
  if (!response.ok || !response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (rest + chunk.value).split("\n\n");
    rest = frames.pop() ?? "";
    for (const frame of frames) {
      // Not a regular expression, whose lines would also end at a U+2028 in somebody's text.
      const lines = frame.split("\n");
      const field = (prefix: string) => lines.find((line) => line.startsWith(prefix))?.slice(prefix.length);
      const event = field("event: ");
      if (event) onEvent(event, field("data: ") ?? "");
    }
  }
}
