import { signal } from "@preact/signals";
import { asFault, type Fault } from "../../api/fault";
import { browserStore } from "../composer/browserStore";
import { draftOf } from "../composer/draft";
import { conversationUrl, perConversation, type Conversation } from "../conversation/conversation";
import { record, type Recorder } from "./recorder";
import { transcribe } from "./transcribe";

/** As a WAV, this much speech is within the server's limit. */
export const LONGEST_RECORDING = 10 * 60_000;

type State =
  /** The fault says why there is no microphone. */
  | { step: "idle"; fault?: Fault }
  /** The browser may be asking for the owner's consent. */
  | { step: "opening" }
  | { step: "recording"; since: number; recorder: Recorder }
  | { step: "transcribing"; request: AbortController }
  /** A recording without a transcript. It has no fault after a reload or a cancelled wait. */
  | { step: "kept"; audio: Blob; fault?: Fault };

const saved = browserStore<Blob>("recordings");

/** Speech on its way into a conversation's draft. A recording is stored until its text is there, or it is discarded. */
class Dictation {
  readonly state = signal<State>({ step: "idle" });
  private readonly key: string;

  constructor(private readonly conversation: Conversation) {
    this.key = conversationUrl(conversation);
    void saved.get(this.key).then((audio) => this.follow(audio));
    saved.onChange((key, audio) => key === this.key && this.follow(audio));
    addEventListener("beforeunload", (event) => this.state.value.step === "recording" && event.preventDefault());
  }

  async start(): Promise<void> {
    const opening: State = { step: "opening" };
    this.state.value = opening;
    try {
      const recorder = await record();
      if (this.state.value === opening) await this.listen(recorder);
      else recorder.stop();
    } catch (error) {
      if (this.state.value === opening) this.state.value = { step: "idle", fault: asFault(error) };
    }
  }

  /** Switches the microphone off. What it has heard is transcribed. */
  stop(): void {
    const state = this.state.value;
    if (state.step === "recording") state.recorder.stop();
    if (state.step === "opening") this.state.value = { step: "idle" };
  }

  discard(): void {
    if (this.state.value.step === "kept") void saved.remove(this.key);
    this.stop();
    this.state.value = { step: "idle" };
  }

  async transcribe(audio: Blob): Promise<void> {
    const request = new AbortController();
    this.state.value = { step: "transcribing", request };
    await saved.put(this.key, audio);
    try {
      const heard = await transcribe(audio, request.signal);
      const { text } = draftOf(this.conversation);
      text.value = appended(text.value, heard);
      this.state.value = { step: "idle" };
      await saved.remove(this.key);
    } catch (error) {
      this.state.value = { step: "kept", audio, fault: request.signal.aborted ? undefined : asFault(error) };
    }
  }

  private async listen(recorder: Recorder): Promise<void> {
    const recording: State = { step: "recording", since: Date.now(), recorder };
    this.state.value = recording;
    const limit = setTimeout(recorder.stop, LONGEST_RECORDING);
    const audio = await recorder.audio;
    clearTimeout(limit);
    if (this.state.value === recording) await this.transcribe(audio);
  }

  /** Takes over what an earlier page or another tab has stored or removed, unless this one is at work. */
  private follow(audio?: Blob): void {
    const { step } = this.state.value;
    if (step === "idle" && audio) this.state.value = { step: "kept", audio };
    if (step === "kept" && !audio) this.state.value = { step: "idle" };
  }
}

/** Japanese and Chinese have no spaces between sentences. */
const needsNoSpace =
  /(^|[\s\p{Script_Extensions=Han}\p{Script_Extensions=Hiragana}\p{Script_Extensions=Katakana}！？])$/u;

const appended = (typed: string, heard: string) => typed + (needsNoSpace.test(typed) ? "" : " ") + heard;

export const dictationOf = perConversation((conversation) => new Dictation(conversation));
