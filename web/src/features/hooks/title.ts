import { texts } from "../../lib/i18n";

/** Apart from the other texts, which the first screen does not need. */
export const t = texts({
  en: { title: "Webhooks", one: "Webhook", sent: (name: string) => `What was sent to ${name} (untrusted)` },
  ja: { title: "Webhook", one: "Webhook", sent: (name) => `${name}に届いた内容（未検証）` },
});
