import { useEffect, useState } from "preact/hooks";
import { signedOut } from "../api/client";
import { connection } from "../live/connection";
import { Button } from "../ui";
import { t } from "./text";

// A daemon's restart is over sooner than this, and is not worth a word.
const GRACE = 1200;

export function ConnectionBanner() {
  const reconnecting = connection.value === "reconnecting";
  const [overdue, setOverdue] = useState(false);
  useEffect(() => {
    setOverdue(false);
    if (!reconnecting) return;
    const timer = setTimeout(() => setOverdue(true), GRACE);
    return () => clearTimeout(timer);
  }, [reconnecting]);

  return (
    <div role="status">
      {signedOut.value || connection.value === "signedOut" ? (
        <p class="banner" data-tone="warning">
          {t.signedOut}
          {/* Loading the page is what sends the browser through the proxy's login, and back here. */}
          <Button small variant="primary" onClick={() => location.reload()}>
            {t.signIn}
          </Button>
        </p>
      ) : (
        reconnecting &&
        overdue && (
          <p class="banner" data-tone="warning">
            <span class="spinner" />
            {t.reconnecting}
          </p>
        )
      )}
    </div>
  );
}
