import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { useEffect } from "preact/hooks";
import { Fault } from "../api/fault";
import { connection } from "../live/connection";
import { probe } from "../live/stream";
import { Failure, Loading } from "./states";

/** A component whose code is fetched when it is first shown: lazy(() => import("./Trash"), "Trash"). */
export function lazy<Module, Name extends keyof Module>(load: () => Promise<Module>, name: Name): Module[Name] {
  const state = signal<{ Component: ComponentType } | "failed">();
  let started = false;
  const fetchCode = () =>
    load().then(
      (module) => (state.value = { Component: module[name] as ComponentType }),
      () => (state.value = "failed"),
    );

  /** Browsers remember a failed import, and after an upgrade the file is gone: then only a reload helps. */
  async function retry() {
    // Without the server, a reload would put the browser's error page in place of the app.
    if ((await probe()) !== "down" && (await fetchCode()) === "failed") location.reload();
  }

  function Lazy(props: object) {
    const failedBefore = state.peek() === "failed";
    useEffect(() => void (failedBefore && retry()), []);
    if (!started) {
      started = true;
      void fetchCode();
    }
    const loaded = state.value;
    if (loaded === "failed") return <Failed retry={retry} />;
    return loaded ? <loaded.Component {...props} /> : <Loading />;
  }
  return Lazy as Module[Name];
}

/** Tries again by itself when a broken connection is back. */
function Failed({ retry }: { retry: () => Promise<void> }) {
  useEffect(() => {
    let wasBroken = false;
    return connection.subscribe((now) => {
      if (wasBroken && now === "live") void retry();
      wasBroken = now === "reconnecting";
    });
  }, []);
  return <Failure fault={new Fault("UNREACHABLE")} retry={retry} />;
}
