import { useMemo, useSyncExternalStore } from "react";

export type Route = {
  /** The first segment, such as "/runs". */
  path: string;
  /** Whatever follows it, decoded. */
  detail?: string;
  params: URLSearchParams;
};

export function parseRoute(hash: string): Route {
  const [, first = "", rest, query] = hash.match(/^#?\/([^/?]*)\/?([^?]*)\??(.*)$/) ?? [];
  return { path: `/${first}`, detail: rest ? decode(rest) : undefined, params: new URLSearchParams(query) };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function subscribe(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parseRoute(hash), [hash]);
}

/** Goes to a route such as "/runs/ID". With `replace`, the back button skips the current one. */
export function navigate(route: string, { replace = false } = {}) {
  if (replace) location.replace(`#${route}`);
  else location.hash = route;
}
