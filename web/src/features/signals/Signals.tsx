import { briefTime } from "../../lib/time";
import { Avatar, Button, Group, Row } from "../../ui";
import { messageUrl } from "../conversation/conversation";
import { plainPreview } from "../markdown/parse";
import { senderFace } from "../rooms/store";
import { markRead, unreadSignals } from "./store";
import { t } from "./text";

/** The inbox's mentions. Opening a room reads those in it. */
export function Signals() {
  const signals = unreadSignals();
  if (signals.length === 0) return null;
  return (
    <>
      <Group title={t.mentions}>
        {signals.map(({ id, roomId, roomName, sender, message, at }) => (
          <Row
            key={id}
            picture={<Avatar face={senderFace(sender)} size={32} />}
            title={`${sender.name} · ${roomName} · ${briefTime(at)}`}
            detail={plainPreview(message)}
            href={messageUrl({ kind: "rooms", id: roomId }, id)}
          />
        ))}
      </Group>
      <Button onClick={() => markRead(signals)}>{t.markAllRead}</Button>
    </>
  );
}
