/** A schedule's message begins with a tag that tells a bot which schedule speaks. It means nothing to people. */
export const withoutScheduleTag = (message: string) => message.replace(/^\[BellTeam schedule [\w.-]{1,64}\] /, "");
