import "./markdown.css";
import type { MarkedToken, Token, Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { documentUrl, parseLink } from "../documents/link";
import { CodeBlock } from "./CodeBlock";
import { parse, safeHref } from "./parse";

interface Props {
  text: string;
  /** By a person, who seldom means a lone *, _, ~ or \ as a mark. Those then stay as they were typed. */
  typed?: boolean;
}

/** Draws Markdown as elements. No text of the message is ever parsed as HTML, and nothing in it is fetched. */
export function Markdown({ text, typed = false }: Props) {
  return useMemo(() => {
    const tokens = parse(text);
    return <div class="markdown">{tokens ? draw(tokens, typed) : <p class="verbatim">{text}</p>}</div>;
  }, [text, typed]);
}

const DEEPEST = 40;

function draw(tokens: Token[], typed: boolean, depth = 0): ComponentChildren {
  return tokens.map((token) => (depth < DEEPEST ? drawToken(token as MarkedToken, typed, depth + 1) : token.raw));
}

/** The marks around a token that a person is unlikely to have meant as marks. */
function accidentalMark({ type, raw }: MarkedToken): string | undefined {
  if (type === "em") return raw[0];
  if (type === "strong" && raw.startsWith("__")) return "__";
  return type === "del" && !raw.startsWith("~~") ? "~" : undefined;
}

function drawToken(token: MarkedToken, typed: boolean, depth: number): ComponentChildren {
  const inner = (parent: { tokens: Token[] }) => draw(parent.tokens, typed, depth);
  const mark = typed && accidentalMark(token);
  if (mark) return [mark, inner(token as Tokens.Em), mark];
  if ((token as Token).type === "document") return drawDocumentLink(token.raw);
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{inner(token)}</p>;
    case "heading":
      // The page's own headings take the first three levels.
      return (
        <p class="markdown-heading" data-depth={token.depth} role="heading" aria-level={Math.min(token.depth + 3, 6)}>
          {inner(token)}
        </p>
      );
    case "blockquote":
      return <blockquote>{inner(token)}</blockquote>;
    case "list": {
      const items = token.items.map((item) => <li>{inner(item)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return <span class="markdown-check">{token.checked ? "☑" : "☐"} </span>;
    case "table":
      return drawTable(token, inner);
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{inner(token)}</strong>;
    case "em":
      return <em>{inner(token)}</em>;
    case "del":
      return <del>{inner(token)}</del>;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return drawLink(token.href, inner(token));
    case "image":
      return drawLink(token.href, token.text || token.href);
    case "escape":
      return typed ? token.raw : token.text;
    case "text":
      if (token.tokens) return draw(token.tokens, typed, depth);
      return typed ? token.raw : decodeEntities(token.text);
    default:
      return token.raw;
  }
}

function drawLink(target: string, label: ComponentChildren) {
  const href = safeHref(target);
  if (!href) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function drawDocumentLink(link: string) {
  const target = parseLink(link);
  return target ? <a href={documentUrl(target)}>{`${target.kind}/${target.name}`}</a> : link;
}

function drawTable({ header, rows }: Tokens.Table, inner: (cell: Tokens.TableCell) => ComponentChildren) {
  return (
    <div class="markdown-table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {header.map((cell) => (
              <th data-align={cell.align}>{inner(cell)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td data-align={cell.align}>{inner(cell)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The parser leaves `&amp;` and its kind to whoever reads its HTML. */
function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent ?? entity,
  );
}
