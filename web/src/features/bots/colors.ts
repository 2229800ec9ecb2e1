import { bots } from "./store";

/** In the order in which the server gives them to new bots. */
export const COLORS = ["violet", "rose", "indigo", "aqua", "copper", "moss", "plum", "navy"] as const;

/** One that the fewest bots have. */
export function rarestColor(): string {
  const uses = (color: string) => bots.data.value?.bots.filter((bot) => bot.color === color).length ?? 0;
  return COLORS.reduce((rarest, color) => (uses(color) < uses(rarest) ? color : rarest));
}
