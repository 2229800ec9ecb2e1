import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type Fault } from "../../api/fault";
import { Alert, Explanation, Loading, RetryButton } from "../../ui";

interface Props {
  scroller: RefObject<Element | null>;
  /** The id of the item next to it. */
  beside?: string;
  load: () => Promise<void>;
  loading: boolean;
  fault?: Fault;
  /** Says what did not load. */
  failed: string;
}

/** An end of what the page holds, which asks for the next page when it comes near the view. */
export function Edge({ scroller, beside, load, loading, fault, failed }: Props) {
  const edge = useRef<HTMLDivElement>(null);

  // An observer reports at its start and then only on crossing. A failure starts no new one, so nothing is asked
  // again until the owner leaves the edge and comes back.
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && void load(), {
      root: scroller.current,
      rootMargin: "200px",
    });
    if (edge.current) observer.observe(edge.current);
    return () => observer.disconnect();
  }, [beside]);

  return (
    <div class="timeline-edge" ref={edge}>
      {fault ? (
        <Alert action={<RetryButton onClick={load} />}>
          {failed} <Explanation of={fault} />
        </Alert>
      ) : (
        loading && <Loading />
      )}
    </div>
  );
}
