import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    title: "Optional features",
    secretStored: "Saved. Type here to replace it.",
    secretHint: "It stays on the server, and is never shown again.",
    forget: "Remove the key",
  },
  ja: {
    title: "追加機能",
    secretStored: "保存済み。入力すると置き換えます。",
    secretHint: "サーバーにだけ保存し、再表示しません。",
    forget: "キーを削除",
  },
});
