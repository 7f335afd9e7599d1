import { FlaskConical, ShieldCheck } from "lucide-react";
import { $api, useRefreshOn } from "@/api";
import { navigate } from "@/shell/router";
import type { Screen, ScreenProps } from "@/shell/screens";
import { Callout, capitalize, LinkButton, Page, Prose, Query, Select, Tabs } from "@/ui";
import { Activity } from "./activity";
import { Hints } from "./hints";
import type { Report } from "./report";
import { Switches } from "./switches";
import "./guardrails.css";

export const screen: Screen = {
  path: "/guardrails",
  title: "Guardrails",
  icon: ShieldCheck,
  order: 50,
  covers: ["guard."],
  component: GuardrailsScreen,
};

const tabs = [
  { value: "activity", label: "Activity" },
  { value: "switches", label: "Switches" },
  { value: "hints", label: "Your hints" },
];

function GuardrailsScreen({ detail, params }: ScreenProps) {
  const tab = tabs.find(({ value }) => value === detail)?.value ?? "activity";
  const profile = params.get("profile") || "default";
  const profiles = $api.useQuery("get", "/api/status").data?.profiles.map(({ name }) => name) ?? [];
  const report = $api.useQuery("get", "/api/guard", { params: { query: { profile } } });
  useRefreshOn(["guard", "settings"], "/api/guard");

  const go = (tab: string, profile: string) =>
    navigate(`/guardrails/${tab}${profile === "default" ? "" : `?profile=${encodeURIComponent(profile)}`}`);
  // With one profile an override would only hide later changes, so values are set for all.
  const scope = profiles.length > 1 ? profile : "";
  return (
    <Page
      title="Guardrails"
      description="Fumbled calls, mended as they happen"
      actions={
        scope && (
          <Select
            label="Profile"
            value={profile}
            options={profiles.map((name) => ({ value: name, label: name }))}
            onChange={(name) => go(tab, name)}
          />
        )
      }
      toolbar={<Tabs label="Guardrails" value={tab} options={tabs} onChange={(next) => go(next, profile)} />}
    >
      <Query of={report}>
        {(data) => (
          <>
            <Notices report={data} />
            {tab === "activity" && <Activity key={profile} report={data} />}
            {tab === "switches" && <Switches report={data} scope={scope} />}
            {tab === "hints" && <Hints key={profile} report={data} scope={scope} />}
          </>
        )}
      </Query>
    </Page>
  );
}

/** Says first of all why the guardrails may be doing less than the user thinks. */
function Notices({ report }: { report: Report }) {
  const master = report.switches.find(({ name }) => name === "enabled");
  const isDryRun = report.switches.some(({ name, active }) => name === "dry_run" && active);
  return (
    <>
      {report.problems.map((problem) => (
        <Callout
          key={problem}
          tone="warn"
          actions={
            problem.includes("`lookout setup`") && (
              <LinkButton small href="#/welcome">
                Set up
              </LinkButton>
            )
          }
        >
          <Prose text={problem} />
        </Callout>
      ))}
      {master && !master.active && (
        <Callout title="Lookout makes no repairs and gives no hints">
          {capitalize(master.reason || "they are switched off")}.
        </Callout>
      )}
      {isDryRun && (
        <Callout tone="accent" icon={FlaskConical} title="Dry run">
          Calls run as the model wrote them. Lookout only records what it would have done.
        </Callout>
      )}
    </>
  );
}
