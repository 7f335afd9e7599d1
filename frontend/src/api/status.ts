import { $api } from "./client";
import { useRefreshOn } from "./events";

/** Whether the core can see Hermes. It is also polled, because a plugin is switched off without a word to the core. */
export function useStatus() {
  useRefreshOn("status", "/api/status");
  return $api.useQuery("get", "/api/status", {}, { refetchInterval: 15_000, staleTime: 1000 });
}
