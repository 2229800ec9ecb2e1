import { Download, Play } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { fetchFile } from "../../api/client";
import { asFault, explain, isTemporary, Fault } from "../../api/fault";
import type { SurfaceItem } from "../../api/schema";
import { address } from "../../lib/address";
import { on } from "../../live/events";
import { Button, confirm, Loading, Picture } from "../../ui";
import { Markdown } from "../markdown/Markdown";
import { safeHref } from "../markdown/parse";
import { nameOf, type Board } from "./board";
import { draw } from "./mermaid";
import { sandboxUrl, show } from "./sandbox";
import { t } from "./text";

/** What a card shows. */
export function Content({ board, item }: { board: Board; item: SurfaceItem }) {
  const [body, name] = [item.body ?? "", nameOf(item)];
  const file = item.blob ? address`/api/rooms/${board.path.roomId}/blobs/${item.blob.id}` : undefined;
  switch (item.kind) {
    case "link":
      return (
        <a href={safeHref(body)} target="_blank" rel="noopener noreferrer">
          {body}
        </a>
      );
    case "diagram":
      return <Diagram key={body} source={body} name={name} />;
    case "image":
      return <Picture src={file} alt={name} draggable={false} />;
    case "html":
      return <Page key={file ?? body} {...{ body, file, name }} />;
    case "file":
      return (
        <Button icon={Download} href={file} download={item.blob?.name}>
          {t.download(Math.ceil((item.blob?.bytes ?? 0) / 1024))}
        </Button>
      );
    default:
      return <Markdown text={body} />;
  }
}

/** Runs once, or again after a break if it has failed. The result is undefined until it is there. */
function useOutcome(load: () => Promise<string>) {
  const [outcome, setOutcome] = useState<string | Fault>();
  const run = () => void load().catch(asFault).then(setOutcome);
  useEffect(run, []);
  useEffect(() => (typeof outcome === "object" && isTemporary(outcome) ? on("resync", run) : undefined), [outcome]);
  return outcome;
}

const Pending = ({ fault }: { fault?: Fault }) =>
  fault ? <pre class="surface-fault">{explain(fault)}</pre> : <Loading />;

function Diagram({ source, name }: { source: string; name: string }) {
  const picture = useOutcome(() => draw(source));
  if (typeof picture !== "string") return <Pending fault={picture} />;
  return <img class="surface-diagram" src={picture} alt={name} draggable={false} />;
}

/** Scripts wait for the owner, since no browser keeps them from WebRTC or from spinning for ever. */
function Page({ body, file, name }: { body: string; file?: string; name: string }) {
  const html = useOutcome(async () => (file ? (await fetchFile(file)).text() : body));
  const [scripts, setScripts] = useState(false);
  if (typeof html !== "string") return <Pending fault={html} />;
  const allow = async () => setScripts(await confirm({ title: t.run, text: t.runWarning, action: t.run }));
  return (
    <>
      <iframe
        key={scripts}
        title={name}
        sandbox="allow-scripts"
        src={sandboxUrl}
        onLoad={({ currentTarget }) => void show(currentTarget, { title: name, html, scripts })}
      />
      {!scripts && /<script|\son\w+\s*=/i.test(html) && (
        <Button small icon={Play} class="surface-run" onClick={allow}>
          {t.run}
        </Button>
      )}
    </>
  );
}
