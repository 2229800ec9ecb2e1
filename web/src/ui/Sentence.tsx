/** A sentence of the server's, which puts a command to run between backticks. */
export function Sentence({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code class="command">{part}</code> : part))}</>;
}
