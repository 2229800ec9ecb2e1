import { useEffect, useState } from "preact/hooks";
import { api } from "../../api/client";
import { asFault, isTemporary, type Fault } from "../../api/fault";
import type { SearchResponse } from "../../api/schema";

const TYPING_PAUSE = 150;
const RETRY_PAUSE = 3000;

interface Outcome {
  query: string;
  found?: SearchResponse;
  fault?: Fault;
}

const fetchPage = (q: string, cursor = "", signal?: AbortSignal) =>
  api.get("/api/search", { query: { q, cursor }, signal });

/** What a query finds. While the owner types, that is what the query before it found. */
export function useSearch(query: string) {
  const [outcome, setOutcome] = useState<Outcome>();

  useEffect(() => {
    if (!query) return setOutcome(undefined);
    const outdated = new AbortController();
    async function ask() {
      try {
        const found = await fetchPage(query, "", outdated.signal);
        setOutcome({ query, found });
        if (found.indexing) timer = setTimeout(() => void ask(), RETRY_PAUSE);
      } catch (error) {
        if (outdated.signal.aborted) return;
        setOutcome({ query, fault: asFault(error) });
        if (isTemporary(asFault(error))) timer = setTimeout(() => void ask(), RETRY_PAUSE);
      }
    }
    let timer = setTimeout(() => void ask(), TYPING_PAUSE);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [query]);

  async function showMore() {
    if (!outcome?.found) return;
    const page = await fetchPage(outcome.query, outcome.found.next);
    const found = { ...page, items: [...outcome.found.items, ...page.items] };
    setOutcome((now) => (now === outcome ? { ...outcome, found } : now));
  }

  return { outcome, showMore };
}
