import "./files.css";
import { Download, File } from "lucide-preact";
import { language } from "../../lib/i18n";

/** A file with no url is still on this device. */
export interface ShownFile {
  name: string;
  size: number;
  url?: string;
}

/** A message's files, each a download. */
export function Files({ files = [] }: { files?: ShownFile[] }) {
  if (files.length === 0) return null;
  return (
    <ul class="files">
      {files.map((file) => (
        <li>
          <a class="file" href={file.url} download={file.name}>
            <FileLabel file={file} />
            {file.url && <Download size={16} aria-hidden />}
          </a>
        </li>
      ))}
    </ul>
  );
}

export function FileLabel({ file: { name, size } }: { file: ShownFile }) {
  return (
    <>
      <File size={22} aria-hidden />
      <span class="file-label">
        <bdi title={name}>{name}</bdi>
        <span class="muted small">{sizeText(size)}</span>
      </span>
    </>
  );
}

export function sizeText(bytes: number): string {
  const [unit, value] = bytes < 1e6 ? ["kilobyte", Math.ceil(bytes / 100) / 10] : ["megabyte", bytes / 1e6];
  return value.toLocaleString(language.value, { style: "unit", unit, maximumFractionDigits: value < 10 ? 1 : 0 });
}
