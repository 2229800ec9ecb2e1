import "./ui/tokens.css";
import "./ui/base.css";
import { render } from "preact";
import { App } from "./app/App";
import { applyAppearance } from "./features/appearance/theme";
import { resumeSending } from "./features/composer/outbox";
import { adoptTimezone } from "./features/owner/store";
import { ignoreComposingKeys } from "./lib/ime";
import { trackViewport } from "./lib/viewport";
import { connect } from "./live/connection";

applyAppearance();
ignoreComposingKeys();
trackViewport();
connect();
adoptTimezone();
void resumeSending();
render(<App />, document.getElementById("app") ?? document.body);
