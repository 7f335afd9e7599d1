import { createStore } from "@/ui/store";
import { demoBase, setBase } from "./base";

const storageKey = "lookout.token";

/** A browser's token. The window needs none. */
export const token = createStore(sessionStorage.getItem(storageKey));

export function signOut() {
  sessionStorage.removeItem(storageKey);
  token.set(null);
}

/**
 * Follows a link of the form `#code=CODE&to=/route`, if the page was opened by one: it trades the code for a token
 * and takes the code out of the address. A route under /demo opens the samples.
 */
export async function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const code = link.get("code");
  if (!code) return;
  const granted = await redeem(code);
  if (granted) {
    sessionStorage.setItem(storageKey, granted);
    token.set(granted);
  }
  goTo(link.get("to") ?? "/");
}

/** Opens a route that came from outside the page. It names its data set, which is this machine's unless it says so. */
export function goTo(target: string) {
  const [, prefix = "", route] = target.match(`^(${demoBase}|/hosts/[^/?]+)?(/.*)?$`) ?? [];
  setBase(prefix);
  location.replace(`#${route ?? "/"}`);
}

async function redeem(code: string): Promise<string | undefined> {
  const response = await fetch("/api/session", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ code }),
  }).catch(() => undefined);
  const body: { token?: string } = response?.ok ? await response.json() : {};
  return body.token;
}
