import { mergeConfig } from "vite";
import owners from "./vite.config.ts";

// The people's app is built by itself, so that the public door serves no code of the owner's screens.
export default mergeConfig(owners, {
  root: "src/people",
  publicDir: "../../public",
  build: { outDir: "../../dist/people", emptyOutDir: true },
});
