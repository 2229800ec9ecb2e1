import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    asks: (name: string) => `${name} asks for permission`,
    allow: "Allow",
    deny: "Deny",
    allowed: "Allowed",
    denied: "Denied",
    withdrawn: "No longer needed",
  },
  ja: {
    asks: (name) => `${name}が許可を求めています`,
    allow: "許可",
    deny: "拒否",
    allowed: "許可しました",
    denied: "拒否しました",
    withdrawn: "回答は不要になりました",
  },
});
