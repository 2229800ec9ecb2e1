import "./bots.css";
import { SquareTerminal } from "lucide-preact";
import { useMemo } from "preact/hooks";
import type { BotSummary, Item } from "../../api/schema";
import { address } from "../../lib/address";
import { media } from "../../lib/viewport";
import { Avatar, Empty, IconButton, Loaded } from "../../ui";
import { ContextButton } from "../context/ContextButton";
import { SlashMenu } from "../context/SlashMenu";
import { Gone } from "../composer/Gone";
import { StopButton } from "../control/buttons";
import { ConversationHeader } from "../conversation/ConversationHeader";
import { OwnersView } from "../conversation/OwnersView";
import { Message, Typing } from "../conversation/Message";
import type { Timeline } from "../conversation/timeline";
import { useTimeline } from "../conversation/useTimeline";
import { BotContext, BotItem } from "./BotItem";
import { liveText } from "./liveText";
import { statusOf } from "./status";
import { botById, bots, faceOf, presenceOf } from "./store";
import { t } from "./text";

/** A narrower header has no room for the bot's name, Stop and its screen, which the details list too. */
const isRoomy = media("(width >= 480px)");

const unsettled = ({ delivery, card }: Item) =>
  delivery === "queued" || delivery === "running" || card?.status === "open";

function author(item: Item): string {
  if (item.kind === "peer") return "peer";
  if (item.card) return item.id;
  return item.direction === "outgoing" ? "user" : "bot";
}

export function BotConversation({ id }: { id: string }) {
  const timeline = useTimeline({ kind: "bots", id }, unsettled);
  const bot = botById(id);
  return bot ? (
    <Chat bot={bot} timeline={timeline} />
  ) : (
    <Loaded from={bots}>{() => <Gone conversation={{ kind: "bots", id }} title={t.gone} />}</Loaded>
  );
}

function Chat({ bot, timeline }: { bot: BotSummary; timeline: Timeline<Item> }) {
  const conversation = { kind: "bots", id: bot.id } as const;
  const [face, presence] = [faceOf(bot), presenceOf(bot)];
  const context = useMemo(() => ({ id: bot.id, name: bot.name, timeline }), [bot.name, timeline]);

  const header = (
    <ConversationHeader {...{ conversation, face, presence }} position={bot.position} status={statusOf(bot)}>
      {bot.working && <StopButton botId={bot.id} />}
      <ContextButton botId={bot.id} />
      {(isRoomy.value || !bot.working) && (
        <IconButton icon={SquareTerminal} label={t.screen} href={address`/bots/${bot.id}/screen`} />
      )}
    </ConversationHeader>
  );
  return (
    <BotContext.Provider value={context}>
      <OwnersView
        {...{ conversation, timeline, author, header }}
        name={bot.name}
        Row={BotItem}
        suggestions={(box) => <SlashMenu botId={bot.id} box={box} />}
        empty={
          <Empty picture={<Avatar face={face} size={72} />} title={t.sayHello(bot.name)} text={t.startsOnMessage} />
        }
        footer={bot.working && <Writing bot={bot} />}
      />
    </BotContext.Provider>
  );
}

function Writing({ bot }: { bot: BotSummary }) {
  const text = liveText.value[bot.id]?.text.trim();
  // A bot that waits for the owner's answer is not writing.
  if (!text && bot.openCards > 0) return null;
  return (
    <div class="timeline-row">
      {text ? <Message class="message-live" speaker={bot.name} text={text} /> : <Typing label={t.working(bot.name)} />}
    </div>
  );
}
