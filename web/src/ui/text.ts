import { texts } from "../lib/i18n";

/** Words that any screen may need. */
export const common = texts({
  en: {
    back: "Back",
    cancel: "Cancel",
    close: "Close",
    copy: "Copy",
    copied: "Copied",
    delete: "Delete",
    dismiss: "Dismiss",
    edit: "Edit",
    loading: "Loading…",
    loadFailed: "Could not load this",
    remove: "Remove",
    retry: "Try again",
    save: "Save",
    saved: "Saved",
  },
  ja: {
    back: "戻る",
    cancel: "キャンセル",
    close: "閉じる",
    copy: "コピー",
    copied: "コピーしました",
    delete: "削除",
    dismiss: "閉じる",
    edit: "編集",
    loading: "読み込み中…",
    loadFailed: "読み込めませんでした",
    remove: "外す",
    retry: "再試行",
    save: "保存",
    saved: "保存しました",
  },
});
