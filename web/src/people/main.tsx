// The app for people who have an account. The public door serves it.
import "../ui/tokens.css";
import "../ui/base.css";
import { render } from "preact";
import { followToken } from "../api/credential";
import { applyAppearance } from "../features/appearance/theme";
import { ignoreComposingKeys } from "../lib/ime";
import { trackViewport } from "../lib/viewport";
import { handleDownloads } from "../ui/downloads";
import { App } from "./App";
import { takeOverTeamKey } from "./teamKey";

applyAppearance();
ignoreComposingKeys();
trackViewport();
followToken();
handleDownloads();
if (!takeOverTeamKey()) render(<App />, document.getElementById("app") ?? document.body);
