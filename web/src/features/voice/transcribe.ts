import { api } from "../../api/client";
import { Fault } from "../../api/fault";
import { t } from "./text";
import { toWave } from "./wave";

const LARGEST_AUDIO = 25 * 2 ** 20;
/** A little longer than the server waits for the service. Asking again would have the work done, and paid for, twice. */
const PATIENCE = 11 * 60_000;

export async function transcribe(audio: Blob, signal: AbortSignal): Promise<string> {
  if (audio.size > LARGEST_AUDIO) throw new Fault("AUDIO_TOO_LARGE", t.tooLarge);
  // A picked file may be too long for a WAV, or in a format that only the service reads.
  const wave = await toWave(audio).catch(() => audio);
  const body = wave.size > LARGEST_AUDIO ? audio : wave;
  const { text } = await api.post("/api/transcriptions", { body, signal, patience: PATIENCE });
  return text;
}
