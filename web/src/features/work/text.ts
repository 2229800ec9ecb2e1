import type { StepKind, StepStatus, PlanStatus } from "../../api/schema";
import { texts } from "../../lib/i18n";

const some = (noun: string) => (count: number) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const t = texts({
  en: {
    commands: some("command"),
    files: some("file"),
    reads: some("read"),
    tools: some("tool call"),
    agents: some("subagent"),
    plan: (done: number, all: number) => `plan ${done}/${all}`,
    failed: (count: number) => `${count} failed`,
    comma: ", ",
    duration: (hours: number, minutes: number, seconds: number) =>
      hours > 0 ? `${hours} h ${minutes} min` : minutes > 0 ? `${minutes} min ${seconds} s` : `${seconds} s`,
    steps: "Steps",
    kinds: {
      command: "Command",
      edit: "Edit",
      read: "Read",
      tool: "Tool",
      agent: "Subagent",
      plan: "Plan",
    } satisfies Record<StepKind, string>,
    statuses: {
      running: "Running",
      done: "Done",
      failed: "Failed",
      denied: "Denied",
      unfinished: "Unfinished",
    } satisfies Record<StepStatus, string>,
    planStatuses: { pending: "To do", in_progress: "Under way", completed: "Done" } satisfies Record<
      PlanStatus,
      string
    >,
    exit: (code: number) => `exit ${code}`,
    input: "Input",
    output: "Output",
    noOutput: "No output.",
    outputLater: "Its output shows when it has ended.",
    neverEnded: "The turn ended before this did.",
    binaryOutput: (size: string) => `The output is not text (${size}), so it is not shown.`,
    outputCut: (size: string) => `This output is long: ${size} of its middle is left out.`,
    inputCut: (size: string) => `This is long: the last ${size} is left out.`,
    diffCut: (size: string) => `This diff is too large to keep whole: the last ${size} is left out.`,
    moreSteps: (count: number) => `This turn had more steps than are kept: ${count} more.`,
  },
  ja: {
    commands: (count: number) => `コマンド${count}件`,
    files: (count: number) => `ファイル${count}件`,
    reads: (count: number) => `読み取り${count}件`,
    tools: (count: number) => `ツール${count}件`,
    agents: (count: number) => `サブエージェント${count}件`,
    plan: (done: number, all: number) => `計画${done}/${all}`,
    failed: (count: number) => `失敗${count}件`,
    comma: "、",
    duration: (hours: number, minutes: number, seconds: number) =>
      hours > 0 ? `${hours}時間${minutes}分` : minutes > 0 ? `${minutes}分${seconds}秒` : `${seconds}秒`,
    steps: "作業の内容",
    kinds: {
      command: "コマンド",
      edit: "編集",
      read: "読み取り",
      tool: "ツール",
      agent: "サブエージェント",
      plan: "計画",
    },
    statuses: { running: "実行中", done: "完了", failed: "失敗", denied: "拒否", unfinished: "未完了" },
    planStatuses: { pending: "未着手", in_progress: "作業中", completed: "完了" },
    exit: (code: number) => `終了コード ${code}`,
    input: "入力",
    output: "出力",
    noOutput: "出力はありません。",
    outputLater: "終わると出力が表示されます。",
    neverEnded: "これが終わる前にターンが終了しました。",
    binaryOutput: (size: string) => `出力はテキストではないため（${size}）、表示できません。`,
    outputCut: (size: string) => `出力が長いため、途中の${size}を省略しています。`,
    inputCut: (size: string) => `長いため、末尾の${size}を省略しています。`,
    diffCut: (size: string) => `差分が大きいため、末尾の${size}を省略しています。`,
    moreSteps: (count: number) => `保存できる数を超えたため、残りの${count}件は記録していません。`,
  },
});
