/** Makes calls that overlap a run of `task` share one more run after it. */
export function coalesced(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let next: Promise<void> | undefined;
  const run = (): Promise<void> => {
    running = task().finally(() => (running = undefined));
    return running;
  };
  const runAgain = () => {
    next = undefined;
    return run();
  };
  return () => next ?? (running ? (next = running.then(runAgain, runAgain)) : run());
}

/** How long to wait after so many failures in a row. */
export const backoff = (failures: number) => Math.min(250 * 2 ** failures, 8000);

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
