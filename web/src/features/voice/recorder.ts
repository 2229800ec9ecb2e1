import { Fault } from "../../api/fault";
import { t } from "./text";

export interface Recorder {
  stop: () => void;
  /** The recording, once it is stopped or the microphone has gone. */
  audio: Promise<Blob>;
}

export async function record(): Promise<Recorder> {
  const stream = await openMicrophone();
  const recorder = new MediaRecorder(stream);
  const audio = new Promise<Blob>((resolve) => {
    recorder.ondataavailable = ({ data }) => {
      // This puts out the browser's sign that the page is listening.
      for (const track of stream.getTracks()) track.stop();
      resolve(data);
    };
  });
  recorder.start();
  return { stop: () => recorder.stop(), audio };
}

async function openMicrophone(): Promise<MediaStream> {
  if (!isSecureContext) throw new Fault("MICROPHONE_UNAVAILABLE", t.needsHttps);
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: true });
  } catch (error) {
    const isBlocked = (error as DOMException).name === "NotAllowedError";
    throw new Fault("MICROPHONE_UNAVAILABLE", isBlocked ? t.blocked : t.noMicrophone);
  }
}
