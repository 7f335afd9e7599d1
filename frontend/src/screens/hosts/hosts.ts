import { $local, type Schemas } from "@/api";
import { formatTime } from "@/ui";

export type Host = Schemas["RemoteState"];

export const baseOf = (name: string) => `/hosts/${name}`;

/** The watched hosts. It polls, because this machine's events do not arrive while another host is on screen. */
export function useHosts() {
  return $local.useQuery("get", "/api/hosts", undefined, {
    refetchInterval: ({ state: { data: hosts = [] } }) =>
      hosts.length > 0 && (hosts.some((host) => !host.connected && !host.since) ? 500 : 3000),
  });
}

export function stateOf(host: Host): string {
  if (host.connected) return "Connected";
  return host.since ? `Unknown since ${formatTime(host.since)}` : "Not reached yet";
}
