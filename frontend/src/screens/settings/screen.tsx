import { Settings } from "lucide-react";
import { useState } from "react";
import { useStatus } from "@/api";
import { Boundary } from "@/shell/boundary";
import { navigate } from "@/shell/router";
import type { Screen, ScreenProps } from "@/shell/screens";
import { Callout, Page, Prose, Select, Tabs } from "@/ui";
import { useSettings } from "./fields";
import { panels } from "./panels";

export const screen: Screen = {
  path: "/settings",
  title: "Settings",
  icon: Settings,
  order: 90,
  component: SettingsScreen,
};

function SettingsScreen({ detail }: ScreenProps) {
  const [profile, setProfile] = useState("");
  const profiles = useStatus().data?.profiles ?? [];
  const panel = panels.find(({ id }) => id === detail) ?? panels[0];
  if (!panel) return null;

  const tabs = (
    <Tabs
      label="Settings"
      value={panel.id}
      options={panels.map(({ id, title }) => ({ value: id, label: title }))}
      onChange={(id) => navigate(`/settings/${id}`, { replace: true })}
    />
  );
  const scopes = [
    { value: "", label: "All profiles" },
    ...profiles.map(({ name }) => ({ value: name, label: `Only ${name}` })),
  ];
  const scope = panel.covers && profiles.length > 1 && (
    <Select label="Profile" value={profile} options={scopes} onChange={setProfile} />
  );
  return (
    <Page title="Settings" actions={scope} toolbar={tabs} narrow>
      {panel.covers && <Problems />}
      <Boundary key={panel.id}>
        <panel.component profile={profile} />
      </Boundary>
    </Page>
  );
}

function Problems() {
  const problems = useSettings().query.data?.problems ?? [];
  if (problems.length === 0) return null;
  return (
    <Callout tone="warn" title="Some settings could not be read, so their last good values stand">
      {problems.map(({ file, line, key, message }) => (
        <p key={`${file}:${line}:${key}`}>
          <span title={file}>
            {file.split(/[\\/]/).at(-1)}
            {line ? `, line ${line}` : ""}:
          </span>{" "}
          <Prose text={message} />
        </p>
      ))}
    </Callout>
  );
}
