/** Samples a second, which is what Whisper works with. */
const RATE = 16_000;
const HEADER_BYTES = 44;

/** Converts what the browser can play to a mono, 16-bit WAV. whisper.cpp's server reads no format that browsers record. */
export async function toWave(audio: Blob): Promise<Blob> {
  const decoded = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await audio.arrayBuffer());
  const channels = Array.from({ length: decoded.numberOfChannels }, (_, index) => decoded.getChannelData(index));
  const samples = Int16Array.from({ length: decoded.length }, (_, at) => {
    const mean = channels.reduce((sum, channel) => sum + (channel[at] ?? 0), 0) / channels.length;
    return Math.max(-1, Math.min(1, mean)) * 0x7fff;
  });

  // Typed arrays are little-endian on every machine that has a browser, as a WAV is.
  const format = [
    Uint16Array.of(1, 1), // Plain samples, and one channel.
    Uint32Array.of(RATE, 2 * RATE), // Samples and bytes a second.
    Uint16Array.of(2, 16), // Bytes and bits a sample.
  ];
  const riff = ["RIFF", Uint32Array.of(HEADER_BYTES - 8 + samples.byteLength), "WAVE"];
  const parts = [...riff, "fmt ", Uint32Array.of(16), ...format, "data", Uint32Array.of(samples.byteLength), samples];
  return new Blob(parts, { type: "audio/wav" });
}
