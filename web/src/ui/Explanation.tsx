import { wordsOf, type Problem } from "../api/fault";

/** What went wrong and what to do, with the server's own words apart where they are in another language. */
export function Explanation({ of }: { of: Problem }) {
  const { sentence, particulars } = wordsOf(of);
  return (
    <>
      <Sentence text={sentence} />
      {particulars && (
        <span class="particulars" lang="en">
          <Sentence text={particulars} />
        </span>
      )}
    </>
  );
}

/** A text that puts a command or a flag between backticks. */
export function Sentence({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code class="command">{part}</code> : part))}</>;
}
