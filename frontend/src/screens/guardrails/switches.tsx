import { Info } from "lucide-react";
import { $api, type Schemas } from "@/api";
import { SettingField } from "@/screens/settings/fields";
import { Card, capitalize, OptionRow, plural, Switch } from "@/ui";
import { about, type Report } from "./report";

type Guardrail = Schemas["GuardSwitch"];

const groups: { group: Guardrail["group"]; title: string; description?: string }[] = [
  { group: "general", title: "General" },
  { group: "calls", title: "Before a call runs", description: "File content and patch text are never touched." },
  { group: "hints", title: "What the model is told", description: "Each note is given once a turn, within a budget." },
  { group: "brakes", title: "Brakes", description: "These can stop a call that would have worked, so they start off." },
];

const thresholds = [
  ["guard.fail_streak", "Failures in a row"],
  ["guard.cooldown", "Pause, in seconds"],
  ["guard.loop_repeat", "Identical calls"],
  ["guard.loop_window", "Window, in seconds"],
] as const;

export function Switches({ report, scope }: { report: Report; scope: string }) {
  const streakGuard = report.switches.find(({ name }) => name === "streak_guard");
  return (
    <>
      {groups.map(({ group, title, description }) => (
        <Card key={group} flush title={title} description={description}>
          {report.switches
            .filter((guardrail) => guardrail.group === group)
            .map((guardrail) => (
              <Row key={guardrail.name} report={report} guardrail={guardrail} />
            ))}
        </Card>
      ))}
      {(streakGuard?.on || streakGuard?.active) && (
        <Card flush title="Streak guard's thresholds">
          {thresholds.map(([name, label]) => (
            <SettingField key={name} name={name} label={label} profile={scope} />
          ))}
        </Card>
      )}
    </>
  );
}

function Row({ report, guardrail }: { report: Report; guardrail: Guardrail }) {
  const { name, title, doc, on, reason } = guardrail;
  const save = $api.useMutation("put", "/api/guard/switch");
  const count = report.tallies.by_kind.find((tally) => tally.name === name)?.total;
  // What overrules the master switch overrules the rest, and the notice above has said it.
  const master = report.switches.find((other) => other.name === "enabled");
  const ownReason = master?.active || guardrail.group === "brakes" ? reason : undefined;
  return (
    <OptionRow
      title={title}
      description={
        <>
          {doc}
          {ownReason && (
            <span className="lo-guard-reason">
              <Info size={13} aria-hidden /> {capitalize(ownReason)}.
            </span>
          )}
        </>
      }
    >
      {count && <span className="lo-small lo-muted lo-num">{plural(count, "time")}</span>}
      <Switch
        checked={save.isPending ? save.variables.body.on : on}
        onChange={(on) => save.mutate({ params: about(report), body: { name, on } })}
      />
    </OptionRow>
  );
}
