import "./room.css";
import type { Item } from "../../api/schema";
import { nameFor, viewer } from "../../app/viewer";
import { DeliveryNote } from "../../features/conversation/Delivery";
import { contentOf, Message, Typing } from "../../features/conversation/Message";
import type { RowProps } from "../../features/conversation/Rows";
import { Speaker } from "../../features/conversation/Speaker";
import { Badge, common } from "../../ui";
import { t } from "../text";
import { isBot, memberFace } from "./roster";

const isByAgent = (post: Item) => post.guest?.writtenBy === "agent";

/** A person and their agent can share a membership, but their posts are never grouped under one name. */
export const authorOf = (post: Item) => `${post.sender?.id}/${isByAgent(post)}`;

/** A post changes until its bots have been chosen, and have finished with it. */
export const isUnsettled = ({ routing, deliveries = [] }: Item) =>
  routing?.status === "pending" || deliveries.some(({ delivery }) => delivery === "queued" || delivery === "running");

const botName = (post: Item, botId: string) => post.room?.members.find(({ id }) => id === botId)?.name ?? t.bot;

export function Post({ item, continues }: RowProps<Item>) {
  const { id = "", name: label = "" } = item.sender ?? {};
  const content = contentOf(item);
  if (item.guest?.type === "action_request") content.text = t.approved;
  if (viewer.is(id)) {
    return (
      <Message {...content} own speaker={common.you} heading={isByAgent(item) && t.yourAgent}>
        <Unanswered post={item} />
      </Message>
    );
  }
  const name = nameFor(id, label);
  // A badge cannot be typed into a name.
  const badge = isBot(id) ? t.bot : isByAgent(item) && t.agent;
  return (
    <Speaker face={memberFace(id, name)} continues={continues}>
      {!continues && (
        <p class="speaker-name truncate" aria-hidden>
          {name} {badge && <Badge>{badge}</Badge>}
        </p>
      )}
      <Message
        {...content}
        speaker={badge ? `${name} (${badge})` : name}
        {...(item.mentions?.some((mentioned) => viewer.is(mentioned)) && {
          class: "mentions-you",
          heading: t.mentionsYou,
        })}
      />
    </Speaker>
  );
}

/** Below one's own post: why a bot that one might expect to answer does not. */
function Unanswered({ post }: { post: Item }) {
  const { status, responders = [] } = post.routing ?? {};
  const isExpected = (id: string) =>
    (responders.length === 0 || post.mentions?.includes(id)) && !responders.includes(id);
  const asleep = status === "ready" ? (post.guest?.asleepIds.filter(isExpected) ?? []) : [];
  return (
    <>
      {asleep.map((id) => (
        <DeliveryNote key={id}>{t.asleep(botName(post, id))}</DeliveryNote>
      ))}
      {status === "failed" && <DeliveryNote failed>{t.failed(t.bot)}</DeliveryNote>}
      {post.deliveries?.map(({ target, delivery, noReply }) => {
        const say = delivery === "failed" ? t.failed : delivery === "queued" ? t.waits : noReply && t.silent;
        return say && <DeliveryNote failed={delivery === "failed"}>{say(botName(post, target))}</DeliveryNote>;
      })}
    </>
  );
}

/** Three dots for each bot that is at work on one of the posts. */
export function Working({ posts }: { posts: Item[] }) {
  const names = new Map<string, string>();
  for (const post of posts) {
    for (const { target, delivery, replyId } of post.deliveries ?? []) {
      if (delivery === "running" && !replyId) names.set(target, botName(post, target));
    }
  }
  return (
    <>
      {[...names].map(([id, name]) => (
        <div class="timeline-row" key={id}>
          <Speaker face={memberFace(id, name)}>
            <p class="speaker-name truncate" aria-hidden>
              {name}
            </p>
            <Typing label={t.working(name)} />
          </Speaker>
        </div>
      ))}
    </>
  );
}
