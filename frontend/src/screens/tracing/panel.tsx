import { Send } from "lucide-react";
import { $api, type Schemas, useRefreshOn } from "@/api";
import { SettingField } from "@/screens/settings/fields";
import type { Panel, PanelProps } from "@/shell/screens";
import { Ago, Button, Callout, Card, Code, errorText, Query, Section, Stack, Stat, Stats } from "@/ui";

export const panel: Panel = { id: "tracing", title: "Tracing", order: 60, covers: ["otlp."], component: TracingPanel };

const refreshMs = 3000;

function TracingPanel({ profile }: PanelProps) {
  const status = $api.useQuery(
    "get",
    "/api/tracing",
    { params: { query: { profile } } },
    { refetchInterval: refreshMs },
  );
  useRefreshOn("settings", "/api/tracing");
  return (
    <>
      <Section
        title="Traces"
        description="Send runs, with their verdicts and findings, to Phoenix, Langfuse, Jaeger or any other OpenTelemetry collector."
      >
        <Card flush>
          <SettingField name="otlp.enabled" label="Export traces" profile={profile} />
          <SettingField name="otlp.endpoint" label="Collector" profile={profile} />
          <SettingField name="otlp.content" label="Include text" profile={profile} />
        </Card>
      </Section>
      <Query of={status}>
        {(data) => data.on && <Delivery key={profile + data.url} status={data} profile={profile} />}
      </Query>
    </>
  );
}

function Delivery({ status, profile }: { status: Schemas["TracingStatus"]; profile: string }) {
  const test = $api.useMutation("post", "/api/tracing/test", { meta: { inline: true } });
  const problem = test.error ? errorText(test.error) : status.problem;
  return (
    <Section
      title="Delivery"
      description={
        <>
          Put the collector's credentials in Hermes's <Code>.env</Code> as <Code>OTEL_EXPORTER_OTLP_HEADERS</Code>.
        </>
      }
      actions={
        <Button icon={Send} busy={test.isPending} onClick={() => test.mutate({ params: { query: { profile } } })}>
          Send a test
        </Button>
      }
    >
      <Stack>
        {test.isSuccess && <Callout tone="ok">The collector at {status.url} took the test trace.</Callout>}
        {problem && (
          <Callout tone="bad" title="Traces are not arriving">
            {problem}
          </Callout>
        )}
        <Stats>
          <Stat
            label="Sent"
            value={status.sent}
            hint={status.sent_at ? <Ago time={status.sent_at} /> : "since the core started"}
          />
          <Stat label="Waiting" value={status.waiting} hint="retried for a day" />
          <Stat label="Given up" value={status.dropped} hint="still in Runs" />
        </Stats>
      </Stack>
    </Section>
  );
}
