import "./ui/tokens.css";
import "./ui/base.css";
import { render } from "preact";
import { followToken } from "./api/credential";
import { App } from "./app/App";
import { setViewer } from "./app/viewer";
import { applyAppearance } from "./features/appearance/theme";
import { resumeSending } from "./features/composer/outbox";
import { leaveWhenUnpaired, needsPairing } from "./features/devices/admission";
import { followTaps } from "./features/notifications/taps";
import { adoptLocale } from "./features/owner/store";
import { isUnarchived } from "./features/rooms/store";
import { ignoreComposingKeys } from "./lib/ime";
import { trackViewport } from "./lib/viewport";
import { connect } from "./live/connection";
import { lazy } from "./ui";
import { handleDownloads } from "./ui/downloads";

const Pairing = lazy(() => import("./features/devices/Pairing"), "Pairing");
const page = document.getElementById("app") ?? document.body;

applyAppearance();
ignoreComposingKeys();
trackViewport();
followToken();
void needsPairing().then((needed) => (needed ? render(<Pairing />, page) : startApp()));

function startApp() {
  setViewer({ isOwner: true, is: (id) => id === "user", mayEdit: isUnarchived, sendLimit: 96 });
  connect();
  leaveWhenUnpaired();
  handleDownloads();
  adoptLocale();
  followTaps();
  void resumeSending();
  render(<App />, page);
}
