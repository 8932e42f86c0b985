import { useEffect, useRef, useState } from "preact/hooks";
import { useStore } from "../lib/store.ts";
import { request, token } from "./client.ts";
import { news } from "./events.ts";
import type { Event } from "./types";

export interface Resource<T> {
  data?: T;
  error?: string;
  /** `data`, if there is any, is from the address before. */
  loading: boolean;
}

export type Watch = (event: Event) => boolean;

export function onKinds(...kinds: Event["kind"][]): Watch {
  return (event) => kinds.includes(event.kind);
}

/** Stored results have changed. */
export const onResults: Watch = (event) =>
  event.kind === "project" || event.state === "succeeded" || event.state === "failed";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Fetches JSON from each address, and again after the events that `watch` accepts. It rests between
 * fetches, so that a flood of events costs the daemon little.
 */
export function useAll<T>(urls: string[], watch?: Watch): Resource<T[]> {
  const key = urls.join("\n");
  const secret = useStore(token);
  const [state, setState] = useState<{ key?: string; data?: T[]; error?: string }>({});
  const watching = useRef(watch);
  watching.current = watch;

  useEffect(() => {
    const abort = new AbortController();
    const { signal } = abort;
    let stale = false;
    let busy = false;
    let lastText = "";
    const refresh = async (): Promise<void> => {
      stale = true;
      if (busy) return;
      for (busy = true; stale && !signal.aborted;) {
        stale = false;
        const start = performance.now();
        try {
          const texts = await Promise.all(
            key
              .split("\n")
              .filter(Boolean)
              .map(async (url) => (await request(url, { signal })).text()),
          );
          const text = `[${texts.join()}]`;
          if (text !== lastText && !signal.aborted)
            setState({ key, data: JSON.parse(text) as T[] });
          lastText = text;
        } catch (error) {
          // What is on show stays there through a restart of the daemon.
          if (!signal.aborted && !lastText) setState({ key, error: messageOf(error) });
        }
        await new Promise((resolve) => setTimeout(resolve, 300 + 4 * (performance.now() - start)));
      }
      busy = false;
    };
    void refresh();
    const unsubscribe = news.subscribe((event) => {
      if (event ? watching.current?.(event) : watching.current || !lastText) void refresh();
    });
    return () => {
      abort.abort();
      unsubscribe();
    };
  }, [key, secret]);

  const loading = state.key !== key;
  return { data: state.data, error: loading ? undefined : state.error, loading };
}

/** Likewise for one address, or none. */
export function useApi<T>(url: string | null, watch?: Watch): Resource<T> {
  const { data, ...rest } = useAll<T>(url ? [url] : [], watch);
  return { data: data?.[0], ...rest };
}
