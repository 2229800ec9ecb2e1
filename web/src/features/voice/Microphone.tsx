import "./voice.css";
import { Download, Mic, Square, Trash2, X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { saveFile } from "../../api/download";
import type { Fault } from "../../api/fault";
import { Alert, Button, common, confirm, Explanation, FilePicker, IconButton, RetryButton } from "../../ui";
import type { ConversationProps } from "../conversation/conversation";
import { dictationOf, LONGEST_RECORDING } from "./dictation";
import { t } from "./text";

/** The button beside Send, and a line above the text for what becomes of the recording. */
export function Microphone({ conversation }: ConversationProps) {
  const dictation = dictationOf(conversation);
  const { step } = dictation.state.value;
  // The microphone is never on out of sight.
  useEffect(() => () => dictation.stop(), [dictation]);

  const isRecording = step === "recording";
  return (
    <>
      <div class="voice-status" aria-live="polite">
        <Status conversation={conversation} />
      </div>
      <IconButton
        class="voice-button"
        variant={isRecording ? "danger" : "quiet"}
        icon={isRecording ? Square : Mic}
        label={isRecording ? t.stop : t.record}
        busy={step === "opening" || step === "transcribing"}
        disabled={step === "kept"}
        onClick={() => (isRecording ? dictation.stop() : void dictation.start())}
      />
    </>
  );
}

function Status({ conversation }: ConversationProps) {
  const dictation = dictationOf(conversation);
  const state = dictation.state.value;
  switch (state.step) {
    case "idle":
      return state.fault ? <NoMicrophone conversation={conversation} fault={state.fault} /> : null;
    case "opening":
      return null;
    case "recording":
      return (
        <p class="voice-line">
          <span class="voice-dot" />
          {t.recording}
          <Elapsed since={state.since} />
          <Button small variant="quiet" onClick={() => dictation.discard()}>
            {common.cancel}
          </Button>
        </p>
      );
    case "transcribing":
      return (
        <p class="voice-line">
          {t.transcribing}
          <Button small variant="quiet" onClick={() => state.request.abort()}>
            {common.cancel}
          </Button>
        </p>
      );
    case "kept":
      return <Kept conversation={conversation} audio={state.audio} fault={state.fault} />;
  }
}

const clock = (ms: number) => new Date(ms).toISOString().slice(14, 19);

function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(since);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  return (
    <span class="muted" role="timer" aria-live="off">
      {clock(now - since)} / {clock(LONGEST_RECORDING)}
    </span>
  );
}

function NoMicrophone({ conversation, fault }: ConversationProps & { fault: Fault }) {
  const dictation = dictationOf(conversation);
  const dismiss = <IconButton small icon={X} label={common.dismiss} onClick={() => dictation.discard()} />;
  return (
    <Alert tone="warning" action={dismiss}>
      <p>
        <Explanation of={fault} />
      </p>
      <div class="cluster">
        {/* Without `capture`, which would take away the choice of a saved recording. */}
        <FilePicker accept="audio/*" onPick={([file]) => file && void dictation.transcribe(file)}>
          {(open) => (
            <Button small onClick={open}>
              {t.pick}
            </Button>
          )}
        </FilePicker>
      </div>
    </Alert>
  );
}

function Kept({ conversation, audio, fault }: ConversationProps & { audio: Blob; fault?: Fault }) {
  const dictation = dictationOf(conversation);
  const name = audio instanceof File ? audio.name : `recording.${/\/(\w+)/.exec(audio.type)?.[1] ?? "webm"}`;
  async function discard() {
    const question = { title: t.discard, text: t.discardText, action: common.discard, danger: true };
    if (await confirm(question)) dictation.discard();
  }
  return (
    <Alert tone={fault ? "danger" : "warning"}>
      <strong>{t.kept}</strong>
      {fault && (
        <p>
          <Explanation of={fault} />
        </p>
      )}
      <div class="cluster">
        <RetryButton onClick={() => void dictation.transcribe(audio)} />
        <IconButton small icon={Download} label={t.download} onClick={() => saveFile(audio, name)} />
        <IconButton small icon={Trash2} label={t.discard} onClick={discard} />
      </div>
    </Alert>
  );
}
