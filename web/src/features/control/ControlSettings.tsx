import type { ComponentChildren } from "preact";
import { explain } from "../../api/fault";
import type { GetControlResponse, ListQueueResponse, WaitingCommand } from "../../api/schema";
import { useSteady } from "../../lib/steady";
import { useResource } from "../../live/resource";
import { common, Form, Group, Loaded, Row, SwitchField, TextField, toast, useFields } from "../../ui";
import { botName } from "../bots/store";
import { withoutScheduleTag } from "../schedules/tag";
import { CancelButton, CancelRunButton } from "./buttons";
import { control, updateControl } from "./store";
import { t } from "./text";

export function ControlSettings() {
  return (
    <Loaded from={control}>
      {(saved) => (
        <>
          <Group>
            <SwitchField
              label={t.pause}
              hint={t.pauseHint}
              value={saved.paused}
              onChange={(paused) => updateControl({ paused })}
            />
          </Group>
          <Waiting />
          <Limits saved={saved} />
        </>
      )}
    </Loaded>
  );
}

function Limits({ saved }: { saved: GetControlResponse }) {
  const { edits, bind, reset } = useFields({ chainLimit: `${saved.chainLimit}`, maxWorking: `${saved.maxWorking}` });
  async function save() {
    await updateControl(Object.fromEntries(Object.entries(edits).map(([key, typed]) => [key, Number(typed)])));
    reset();
    toast(common.saved);
  }
  return (
    <Form onSubmit={save}>
      <Group>
        <TextField type="number" required label={t.chainLimit} hint={t.chainLimitHint} {...bind("chainLimit")} />
        <TextField type="number" required label={t.maxWorking} hint={t.maxWorkingHint} {...bind("maxWorking")} />
      </Group>
    </Form>
  );
}

function Waiting() {
  const queue = useResource("/api/queue", { changes: ["bots"] });
  const held = useResource("/api/schedules/waiting", { changes: ["schedules"] });
  const commands = held.data.value?.commands ?? [];
  const messages = ({ items }: ListQueueResponse) => {
    const queued = items.filter((item) => item.status === "queued");
    if (queued.length + commands.length === 0) return <Row title={<span class="muted">{t.nothingWaits}</span>} />;
    return queued.map(({ id, fromName, botName, message, reason = "", reasonMessage }) => (
      <Row
        key={id}
        title={`${t.route(fromName, botName)}: ${withoutScheduleTag(message).slice(0, 80)}`}
        detail={explain({ code: reason, message: reasonMessage })}
      >
        <Steady>
          <CancelButton deliveryId={id} />
        </Steady>
      </Row>
    ));
  };
  return (
    <Group title={t.waiting}>
      <Loaded from={queue}>{messages}</Loaded>
      {commands.map((command) => (
        <HeldCommand key={command.run?.id} command={command} />
      ))}
    </Group>
  );
}

function HeldCommand({ command: { botId, scheduleId, title, run } }: { command: WaitingCommand }) {
  return (
    <Row
      title={`${t.commandOf(botName(botId, "displayName"))}: ${title}`}
      detail={explain({ code: run?.reason ?? "", message: run?.reasonMessage })}
    >
      <Steady>
        <CancelRunButton kind="bots" id={botId} scheduleId={scheduleId} runId={run?.id ?? ""} />
      </Steady>
    </Row>
  );
}

/** The next row slides under the finger that has cancelled one. */
function Steady({ children }: { children: ComponentChildren }) {
  return <div ref={useSteady<HTMLDivElement>()}>{children}</div>;
}
