import { DatabaseBackup } from "lucide-preact";
import { api } from "../../api/client";
import { language, texts } from "../../lib/i18n";
import { dateAndTime } from "../../lib/time";
import { useResource } from "../../live/resource";
import { Button, Group, ProblemAlert, Row } from "../../ui";

const t = texts({
  en: {
    title: "Backups",
    every: (nights: number) => (nights > 0 ? `Each night at 4:00. The last ${nights} are kept.` : "None at night."),
    start: "Back up now",
    nightly: "Nightly",
    manual: "By hand",
    hint: (folder: string) =>
      `They are in ${folder}. Copy them to another disk, and keep them private: they hold your secrets, though not the AI logins. “bellteam restore” brings one back.`,
  },
  ja: {
    title: "バックアップ",
    every: (nights) => (nights > 0 ? `毎晩4:00に作成し、直近${nights}件を残します。` : "夜間には作成しません。"),
    start: "今すぐ作成",
    nightly: "夜間",
    manual: "手動",
    hint: (folder) =>
      `保存先は ${folder} です。別のディスクにもコピーしてください。AIの認証は含みませんが、秘密情報を含むため扱いにご注意ください。復元には「bellteam restore」を使います。`,
  },
});

function size(bytes: number): string {
  const step = bytes < 1e6 ? 1 : bytes < 1e9 ? 2 : 3;
  const unit = ["kilobyte", "megabyte", "gigabyte"][step - 1];
  return (bytes / 1000 ** step).toLocaleString(language.value, { style: "unit", unit, maximumSignificantDigits: 3 });
}

export function Backups() {
  const state = useResource("/api/system/backups", { every: 2000 });
  if (!state.data.value) return null;
  const { backups, folder, nights, running, problem } = state.data.value;
  const start = () => api.post("/api/system/backups").then(state.reload);
  return (
    <>
      {problem && <ProblemAlert of={{ code: problem.error, message: problem.message }} />}
      <Group title={t.title} hint={t.hint(folder)}>
        <Row title={t.every(nights)}>
          <Button small icon={DatabaseBackup} busy={running} onClick={start}>
            {t.start}
          </Button>
        </Row>
        {backups.map(({ name, kind = "nightly", at, bytes }) => (
          <Row key={name} title={`${at ? dateAndTime(at) : ""} · ${t[kind]}`} detail={name}>
            <span class="system-fact muted">{size(bytes)}</span>
          </Row>
        ))}
      </Group>
    </>
  );
}
