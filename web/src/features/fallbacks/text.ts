import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    hint: (own: string) =>
      `While ${own} is at its limit or down, the bot carries on with the first of these that works. It returns by itself.`,
    nth: (place: number) => `Fallback ${place}`,
    add: "Add a fallback",
    remove: "Remove",
    moveUp: "Move up",
    continueOn: (ai: string) => `Continue on ${ai}`,
    continuesOn: (ai: string) => `Until then, its bots run on ${ai}.`,
  },
  ja: {
    hint: (own) =>
      `${own}が上限に達した時や使えない時は、上から順に、使えるもので作業を続けます。元のAIには自動で戻ります。`,
    nth: (place) => `${place}番目`,
    add: "代わりのAIを追加",
    remove: "外す",
    moveUp: "上へ",
    continueOn: (ai) => `${ai}で続ける`,
    continuesOn: (ai) => `それまでは${ai}で動きます。`,
  },
});
