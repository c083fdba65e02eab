import { useEffect, useState } from "react";
import useSWR from "swr";
import { type Answer, type CallError, call, type Method, messageOf, type Request } from "./client";

/** A server that is frozen or cut off keeps a call open, and its last answer would pass for the present. */
const PATIENCE_MS = 4000;

/** A method's answer and its time, asked for again at an interval (0 for never) while the page is in sight. */
export function usePolled<M extends Method>(
  method: M,
  request: Request<M>,
  intervalMs = 1000,
  patienceMs = PATIENCE_MS,
) {
  const ask = async () => ({
    answer: await call(method, request, { signal: AbortSignal.timeout(patienceMs) }),
    timeMs: Date.now(),
  });
  const { data, error, mutate } = useSWR<{ answer: Answer<M>; timeMs: number }, CallError>([method, request], ask, {
    refreshInterval: intervalMs,
    dedupingInterval: 0,
    // The server may be on this machine, where being offline means nothing.
    refreshWhenOffline: true,
    isOnline: () => true,
    onErrorRetry: (_error, _key, _config, retry) => setTimeout(retry, 2000),
  });
  return { data: data?.answer, answeredMs: data?.timeMs, error, refresh: () => mutate() };
}

/** A method's answer once its request has stood still, as when typing pauses. An answer to an older one is ignored. */
export function useSettled<M extends Method>(method: M, request: Request<M> | undefined, delayMs: number) {
  const key = request && JSON.stringify(request);
  const [last, setLast] = useState<{ key?: string; answer?: Answer<M>; error?: string }>({});
  useEffect(() => {
    if (key === undefined) return;
    const abort = new AbortController();
    const ask = async () => {
      const outcome = await call(method, JSON.parse(key), { signal: abort.signal }).then(
        (answer) => ({ answer }),
        (error: CallError) => {
          if (error.status === 0 && !abort.signal.aborted) timer = setTimeout(ask, 2000);
          return { error: error.message };
        },
      );
      if (!abort.signal.aborted) setLast({ key, ...outcome });
    };
    let timer = setTimeout(ask, delayMs);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [method, key, delayMs]);
  const known = key === undefined ? {} : last;
  return { answer: known.answer, error: known.error, pending: key !== known.key };
}

/** Runs what a button starts, and tells whether it is under way and how it failed. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(action: () => Promise<unknown>) {
    setState({ busy: true });
    try {
      await action();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: messageOf(error) });
    }
  }
  return { ...state, run, dismiss: () => setState({ busy: false }) };
}
