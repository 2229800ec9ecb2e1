import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { Fault } from "../api/fault";
import { Failure, Loading } from "./states";

/** A component whose code is fetched when it is first shown: lazy(() => import("./Trash"), "Trash"). */
export function lazy<Module, Name extends keyof Module>(load: () => Promise<Module>, name: Name): Module[Name] {
  const state = signal<{ Component: ComponentType } | "failed">();
  let started = false;
  function Lazy(props: object) {
    if (!started) {
      started = true;
      load().then(
        (module) => (state.value = { Component: module[name] as ComponentType }),
        () => (state.value = "failed"),
      );
    }
    const loaded = state.value;
    // Browsers remember a failed import, and after an upgrade the file is gone: only a reload helps.
    if (loaded === "failed") return <Failure fault={new Fault("UNREACHABLE")} retry={() => location.reload()} />;
    return loaded ? <loaded.Component {...props} /> : <Loading />;
  }
  return Lazy as Module[Name];
}
