import { $api } from "@/api";

// No event tells of a plugin that was switched off or a process that ended. Polling pauses while the page is hidden.
const statusEvery = 10_000;
const processesEvery = 4000;
const busyEvery = 1000;

/** The newest runs, from which the last day is summed up. */
const summedRuns = 100;

export function useStatus() {
  return $api.useQuery("get", "/api/status", {}, { refetchInterval: statusEvery });
}

export function useAlerts() {
  return $api.useQuery("get", "/api/alerts");
}

export function useProcesses() {
  return $api.useQuery("get", "/api/processes", {}, { refetchInterval: processesEvery });
}

/** All that the answer to "is anything wrong?" rests on. */
export function useHealth() {
  const runs = $api.useQuery("get", "/api/runs", { params: { query: { limit: summedRuns } } });
  return { status: useStatus(), alerts: useAlerts(), processes: useProcesses(), runs };
}

export function useActivity() {
  return $api.useQuery(
    "get",
    "/api/activity",
    {},
    { refetchInterval: (query) => Boolean(query.state.data?.runs.length) && busyEvery },
  );
}
