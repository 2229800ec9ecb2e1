import { Marked, Tokenizer, type MarkedToken } from "marked";
import cjkFriendly from "marked-cjk-friendly";
import { LINK } from "../documents/link";
import { withoutScheduleTag } from "../schedules/tag";

// The parser is slower than linear on some inputs, and a message may have a mebibyte.
const LONGEST_MARKDOWN = 64_000;

// Japanese has no spaces, so an address ends where Japanese punctuation begins.
const JAPANESE_PUNCTUATION = /[\u3000-\u3003\u3008-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1f]/;

const marked = new Marked({ gfm: true, breaks: true }, cjkFriendly(), {
  extensions: [
    {
      name: "document",
      level: "inline",
      // Text ends at each [ in any case, so this needs no `start`.
      tokenizer(source) {
        const raw = LINK.exec(source)?.[0];
        return raw && !this.lexer.state.inLink ? { type: "document", raw } : undefined;
      },
    },
    {
      // Markdown would take the marks out of 2*3*4, 2**8 and __init__.py.
      name: "literal",
      level: "inline",
      tokenizer(source, tokens) {
        const isFactor = /[a-z\d)]$/i.test(tokens.at(-1)?.raw.slice(-1) ?? "");
        const raw =
          /^__[a-z\d]\w*__/i.exec(source)?.[0] ?? (isFactor && /^(\*(?=[a-z\d(])|\*\*(?=\d))/i.exec(source)?.[0]);
        return raw ? { type: "literal", raw } : undefined;
      },
    },
  ],
  tokenizer: {
    url(source) {
      if (!/^(https?:|www\.)/i.test(source)) return false;
      return Tokenizer.prototype.url.call(this, source.split(JAPANESE_PUNCTUATION, 1)[0] ?? source);
    },
    // Raw HTML is no part of our Markdown, so `<b>` and `List<T>` stay text.
    html: () => undefined,
    tag: () => undefined,
    // A link definition is not drawn, so it could carry words that bots read and the owner never sees.
    def: () => undefined,
  },
});

/** The text's tokens, or undefined where it is better shown as it is. */
export function parse(text: string): MarkedToken[] | undefined {
  if (text.length > LONGEST_MARKDOWN) return undefined;
  try {
    return marked.lexer(text) as MarkedToken[];
  } catch {
    // Thousands of nested quotes overflow the stack.
    return undefined;
  }
}

/** The address, if following it only opens a page or a mail. */
export const safeHref = (href: string) => (/^(https?:\/\/|mailto:)/i.test(href) ? href : undefined);

/** Text without the commonest marks, for a one-line preview. */
export const plainPreview = (text: string) =>
  withoutScheduleTag(text)
    .replace(/!?\[([^\]\n]*)\]\([^)\n]*\)/g, "$1")
    .replace(/^ {0,3}(#{1,6} |> |[-*] |```.*)|(?<!\d)\*\*|\*\*(?!\d)|~~|`/gm, "")
    .replace(/\s+/g, " ");
