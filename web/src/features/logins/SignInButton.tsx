import { Button } from "../../ui";
import { t } from "../bots/text";

/** The way out of a failure that the screen of logins can mend, and nothing for any other. */
export function SignInButton({ reason }: { reason?: string }) {
  if (reason !== "HARNESS_LOGGED_OUT") return null;
  return (
    <Button small href="/settings/logins">
      {t.signIn}
    </Button>
  );
}
