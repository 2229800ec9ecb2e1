import { texts } from "../../lib/i18n";

/** Apart from the other texts, since the menu of Settings is in the first load. */
export const t = texts({ en: { title: "Devices" }, ja: { title: "端末" } });
