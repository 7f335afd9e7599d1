import { $api, type Schemas, useRefreshOn } from "@/api";
import type { Panel } from "@/shell/screens";
import { Ago, Badge, Button, Card, Code, OptionRow, plural, Query, Section, toast } from "@/ui";

export const panel: Panel = { id: "desktop", title: "Hermes Desktop", order: 50, component: DesktopPanel };

function DesktopPanel() {
  useRefreshOn("bridge", "/api/bridge");
  return (
    <Section
      title="Hermes Desktop"
      description="A chip, a pane and a page inside Hermes Desktop. Its sessions on a remote backend are judged too."
    >
      <Query of={$api.useQuery("get", "/api/bridge")}>{(status) => <Bridge status={status} />}</Query>
    </Section>
  );
}

function Bridge({ status }: { status: Schemas["BridgeStatus"] }) {
  const write = $api.useMutation("put", "/api/bridge", { onSuccess: () => toast("The plugin is written and paired") });
  const heard = status.last_event_at && (
    <>
      {plural(status.events, "event")} so far, the last <Ago time={status.last_event_at} />.
    </>
  );
  return (
    <Card flush>
      <OptionRow title="Plugin" description={<Code>{status.path}</Code>}>
        <Button
          variant={status.installed ? "secondary" : "primary"}
          busy={write.isPending}
          onClick={() => write.mutate({})}
        >
          {status.installed ? "Write again" : "Install"}
        </Button>
      </OptionRow>
      <OptionRow
        title="Connection"
        description={heard || "Hermes Desktop loads the plugin within seconds of its being written."}
      >
        <Badge tone={status.windows > 0 ? "ok" : "neutral"}>
          {status.windows > 0 ? `${plural(status.windows, "window")} connected` : "Not connected"}
        </Badge>
      </OptionRow>
    </Card>
  );
}
