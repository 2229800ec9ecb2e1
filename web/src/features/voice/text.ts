import { texts } from "../../lib/i18n";

export const t = texts({
  en: {
    record: "Dictate",
    stop: "Stop and transcribe",
    recording: "Recording",
    transcribing: "Transcribing…",
    kept: "Your recording is kept, but not transcribed yet.",
    download: "Download the recording",
    discard: "Discard the recording",
    discardText: "What you said in it is lost.",
    pick: "Transcribe an audio file",
    needsHttps:
      "Browsers allow the microphone only over HTTPS or on localhost. Open BellTeam through Cloudflare Tunnel, Tailscale or a reverse proxy, or record with another app.",
    blocked: "This browser blocks BellTeam’s use of the microphone. Allow it in the settings for this site.",
    noMicrophone: "No microphone could be opened. Check that one is connected, and that no other app is using it.",
    tooLarge: "It is larger than 25 MiB, the limit for one recording.",
  },
  ja: {
    record: "音声で入力",
    stop: "停止して文字にする",
    recording: "録音中",
    transcribing: "文字にしています…",
    kept: "録音は残っていますが、まだ文字になっていません。",
    download: "録音をダウンロード",
    discard: "録音を破棄",
    discardText: "録音した内容は失われます。",
    pick: "音声ファイルを文字にする",
    needsHttps:
      "ブラウザのマイクは、HTTPSかlocalhostでのみ使えます。Cloudflare Tunnel、Tailscale、リバースプロキシ経由でBellTeamを開くか、ほかのアプリで録音してください。",
    blocked: "このブラウザでマイクの使用がブロックされています。このサイトの設定で許可してください。",
    noMicrophone: "マイクを使えません。接続されているか、ほかのアプリが使っていないか確認してください。",
    tooLarge: "録音の上限の25 MiBを超えています。",
  },
});
