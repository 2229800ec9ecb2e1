import { Pause, Play } from "lucide-preact";
import { Button, IconButton } from "../../ui";
import { control, updateControl } from "./store";
import { t } from "./text";

export function PauseButton() {
  const paused = control.data.value?.paused;
  return (
    <IconButton
      icon={paused ? Play : Pause}
      label={paused ? t.resume : t.pause}
      onClick={() => updateControl({ paused: !paused })}
    />
  );
}

/** A pause is easy to forget, so it stays in view on every screen. */
export function PauseBanner() {
  return (
    <div role="status">
      {control.data.value?.paused && (
        <p class="banner" data-tone="warning">
          {t.paused}
          <Button small variant="primary" onClick={() => updateControl({ paused: false })}>
            {t.resume}
          </Button>
        </p>
      )}
    </div>
  );
}
