import { useEffect, useState } from "preact/hooks";
import { navigate } from "../../app/router";
import { LinkPage } from "./LinkPage";
import { SignIn } from "./SignIn";

/** The address of an invitation or a sign-in link, whose code is the fragment. */
export function Join({ code }: { code: string }) {
  const [hasAccount, setHasAccount] = useState(false);
  useEffect(() => void (code || navigate("/", { replace: true })), []);
  if (!code) return null;
  return hasAccount ? <SignIn /> : <LinkPage code={code} onHasAccount={() => setHasAccount(true)} />;
}
