import "./project.css";
import { File, Folder } from "lucide-preact";
import { useState } from "preact/hooks";
import { useEditor } from "../../app/editor";
import type { FilePreview } from "../../api/schema";
import { useResource } from "../../live/resource";
import { Button, Group, Loaded, Row } from "../../ui";
import { revealHidden } from "../cards/reveal";
import type { ConversationProps } from "../conversation/conversation";
import { sizeText } from "../files/Files";
import { Markdown } from "../markdown/Markdown";
import { Diff } from "../work/Diff";
import { Comment, type Spot } from "./Comment";
import { SeatField } from "./SeatField";
import { t } from "./text";

/** The files of a bot's project, or of its own folder if it has none. */
export function Browser({ conversation: { id: botId } }: ConversationProps) {
  const [seatId, setSeatId] = useState("");
  const [folders, setFolders] = useState<string[]>([]);
  const [opened, open] = useEditor<string>();
  const [spot, setSpot] = useState<Spot>();
  const path = (opened ? [...folders, opened] : folders).join("/");
  const found = useResource("/api/bots/{botId}/project", { path: { botId }, query: { seatId, path } });

  return (
    <>
      {opened ? (
        <code class="small verbatim">{revealHidden(path)}</code>
      ) : (
        <>
          <SeatField botId={botId} value={seatId} onChange={setSeatId} />
          <nav class="cluster" aria-label={t.path}>
            {[t.top, ...folders].map((name, depth) => (
              <Button small disabled={depth === folders.length} onClick={() => setFolders(folders.slice(0, depth))}>
                {revealHidden(name)}
              </Button>
            ))}
          </nav>
        </>
      )}
      <Loaded from={found}>
        {({ file, entries, moreEntries }) =>
          file ? (
            <Preview path={path} file={file} comment={(at) => setSpot({ ...at, where: seatId })} />
          ) : (
            <Group hint={moreEntries > 0 ? t.moreFiles(moreEntries) : undefined}>
              {entries.length === 0 && <Row title={<span class="muted">{t.emptyFolder}</span>} />}
              {entries.map(({ name, folder, size }) => (
                <Row
                  key={name}
                  icon={folder ? Folder : File}
                  title={revealHidden(name)}
                  onClick={() => (folder ? setFolders([...folders, name]) : open(name))}
                >
                  {!folder && <span class="muted small">{sizeText(size)}</span>}
                </Row>
              ))}
            </Group>
          )
        }
      </Loaded>
      {spot && <Comment botId={botId} spot={spot} close={() => setSpot(undefined)} />}
    </>
  );
}

/** A whole file as a diff with no change, so that its lines are numbered and take comments. */
function asHunk(text: string): string {
  const lines = text.replace(/\r?\n$/, "").split("\n");
  return `@@ -1,${lines.length} +1,${lines.length} @@\n ${lines.join("\n ")}\n`;
}

function Preview({ path, file, comment }: { path: string; file: FilePreview; comment: (spot: Spot) => void }) {
  const [asSource, setAsSource] = useState(!/\.(md|markdown)$/i.test(path));
  if (file.image) return <img class="preview-image" src={file.image} alt={path} />;
  if (file.unshown)
    return <p class="muted">{`${file.unshown === "binary" ? t.binary : t.large} (${sizeText(file.size)})`}</p>;
  if (!file.text) return <p class="muted">{t.emptyFile}</p>;
  if (!asSource) {
    return (
      <>
        <div class="cluster">
          <Button small onClick={() => setAsSource(true)}>
            {t.source}
          </Button>
        </div>
        <Markdown text={file.text} />
      </>
    );
  }
  const diff = asHunk(file.text);
  return (
    <>
      <Diff diff={diff} onLine={(line) => comment({ path, diff, line })} />
      <p class="muted small">{t.tapToComment}</p>
    </>
  );
}
