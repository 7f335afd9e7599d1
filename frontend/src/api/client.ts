import { MutationCache, QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createHooks from "openapi-react-query";
import { capitalize, errorText, toast } from "@/ui";
import { base } from "./base";
import type { paths } from "./schema.gen";
import { signOut, token } from "./session";
import type { Schemas } from "./types";

/** A request that failed, with the core's own sentence. Status 0 means that nothing answered. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly detail: string,
  ) {
    super(detail);
  }
}

function clientFor(prefix: () => string) {
  // Passing a Request as another's init would turn its body into a stream, which WebKit cannot upload.
  class Addressed extends Request {
    constructor(path: RequestInfo | URL, init?: RequestInit) {
      super(`${prefix()}${path}`, init);
      if (token.get()) this.headers.set("Authorization", `Bearer ${token.get()}`);
    }
  }
  return createFetchClient<paths>({ Request: Addressed, fetch: send });
}

async function send(request: Request): Promise<Response> {
  const response = await fetch(request).catch((cause: unknown) => {
    throw request.signal.aborted ? cause : new ApiError(0, "Lookout's core does not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401 && !/^\/hosts\//.test(new URL(request.url).pathname)) signOut();
  throw new ApiError(response.status, await complaint(response));
}

async function complaint(response: Response): Promise<string> {
  const problem: Partial<Schemas["ErrorModel"]> = await response.json().catch(() => ({}));
  const causes = (problem.errors ?? []).map((cause) => cause.message);
  const text = [problem.detail, ...causes].filter(Boolean).join(": ");
  // A first word such as rules.loop_repeats is a name, and keeps its case.
  return text.replace(/^[a-z]+ /, capitalize) || `The core answered with status ${response.status}.`;
}

/** Calls the API of the data set on screen. A failed call throws an {@link ApiError}. */
export const api = clientFor(base.get);

/** Query and mutation hooks for the data set on screen. */
export const $api = createHooks(api);

/** The same hooks for this machine's core, whichever data set is on screen. */
export const $local = createHooks(clientFor(() => ""));

/**
 * Makes the cache for one data set. A change refetches whatever is on screen, and a failed one shows a toast unless
 * it says `meta: { inline: true }`.
 */
export function newQueryClient(): QueryClient {
  const client: QueryClient = new QueryClient({
    // The core is on loopback, so it does not matter whether the browser thinks it is online.
    defaultOptions: { queries: { networkMode: "always", retry: false }, mutations: { networkMode: "always" } },
    mutationCache: new MutationCache({
      onSuccess: () => void client.invalidateQueries(),
      onError: (error, _variables, _result, mutation) => {
        if (!mutation.meta?.inline) toast(errorText(error), { tone: "bad" });
      },
    }),
  });
  return client;
}
