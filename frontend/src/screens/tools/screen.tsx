import { RotateCcw, Wrench } from "lucide-react";
import { useState } from "react";
import { $api, useRefreshOn } from "@/api";
import type { Screen } from "@/shell/screens";
import { Button, Callout, Card, Confirm, Empty, Page, Prose, plural, Query, Section, Select, toast } from "@/ui";
import { ModelTable, ToolTable } from "./records";
import { Trial } from "./trial";
import "./tools.css";

export const screen: Screen = { path: "/tools", title: "Tools", icon: Wrench, order: 40, component: ToolsScreen };

function ToolsScreen() {
  const [profile, setProfile] = useState("");
  const report = $api.useQuery("get", "/api/tools", { params: { query: { profile } } });
  useRefreshOn("tools", "/api/tools");
  const actions = (
    <>
      <ProfileChoice value={profile} onChange={setProfile} />
      {Boolean(report.data?.tools.length) && <Reset profile={profile} />}
    </>
  );
  return (
    <Page title="Tools" description="How reliable each tool and model has been" actions={actions}>
      <Query of={report}>
        {({ tools, models, notices, minimum_observations: enough }) => (
          <>
            {notices.map((notice) => (
              <Callout key={notice} tone="warn">
                <Prose text={notice} />
              </Callout>
            ))}
            <div className="lo-tools">
              <Trial key={profile} profile={profile} />
              <div className="lo-tools-records">
                <Section
                  title="By tool"
                  description="From live and imported runs. A blocked call is not counted as a failure."
                >
                  {tools.length === 0 ? <NoCalls /> : <ToolTable tools={tools} enough={enough} />}
                </Section>
                {models.length > 0 && (
                  <Section
                    title="By model"
                    description="The tool calls that each model made. Harder work fails more, so compare with care."
                  >
                    <ModelTable models={models} enough={enough} />
                  </Section>
                )}
              </div>
            </div>
          </>
        )}
      </Query>
    </Page>
  );
}

function NoCalls() {
  return (
    <Card>
      <Empty compact icon={Wrench} title="No tool calls yet">
        Each call that Hermes makes is counted here, and teaches the router what that tool is for.
      </Empty>
    </Card>
  );
}

function ProfileChoice({ value, onChange }: { value: string; onChange: (profile: string) => void }) {
  const profiles = $api.useQuery("get", "/api/status").data?.profiles ?? [];
  if (profiles.length < 2) return null;
  const options = [{ value: "", label: "All profiles" }, ...profiles.map(({ name }) => ({ value: name, label: name }))];
  return <Select label="Profile" value={value} onChange={onChange} options={options} />;
}

function Reset({ profile }: { profile: string }) {
  const [asking, setAsking] = useState(false);
  const reset = $api.useMutation("delete", "/api/tools", {
    onSuccess: ({ tools }) => toast(`Scores cleared for ${plural(tools, "tool")}`),
    onSettled: () => setAsking(false),
  });
  return (
    <>
      <Button variant="ghost" icon={RotateCcw} onClick={() => setAsking(true)}>
        Reset
      </Button>
      <Confirm
        open={asking}
        onClose={() => setAsking(false)}
        title="Reset the tool scores?"
        action="Reset scores"
        danger
        busy={reset.isPending}
        onConfirm={() => reset.mutate({ params: { query: { profile } } })}
      >
        This forgets the counts and learned words of {profile ? `the profile ${profile}` : "every profile"}, and cannot
        be undone. Runs and settings stay.
      </Confirm>
    </>
  );
}
