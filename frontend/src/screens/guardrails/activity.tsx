import { Download, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { $api, type Schemas } from "@/api";
import { EffectBadge } from "@/screens/runs/intervention";
import {
  Ago,
  BeforeAfter,
  Button,
  Card,
  Empty,
  formatNumber,
  Inline,
  Prose,
  Segmented,
  Select,
  Stat,
  Stats,
  shortId,
  Table,
  toast,
} from "@/ui";
import { about, type Report, type Tally, titleOf } from "./report";

const measures = [
  { key: "changed", label: "Changed" },
  { key: "blocked", label: "Blocked" },
  { key: "noted", label: "Advised" },
  { key: "asked", label: "Asked you" },
  { key: "dry_run", label: "Dry run" },
] as const;

const groupings = [
  { value: "by_kind", label: "Guardrail" },
  { value: "by_tool", label: "Tool" },
  { value: "by_model", label: "Model" },
] as const;

const pageSize = 20;

export function Activity({ report }: { report: Report }) {
  const { all } = report.tallies;
  if (all.total === 0 && report.recent.length === 0) {
    return (
      <Empty icon={ShieldCheck} title="Nothing mended yet">
        When a guardrail repairs a call, refuses one or gives the model a hint, it shows here, before and after.
      </Empty>
    );
  }
  const shown = measures.filter(({ key }, at) => at < 3 || all[key] > 0);
  return (
    <>
      <Stats>
        {shown.map(({ key, label }) => (
          <Stat key={key} label={label} value={formatNumber(all[key])} />
        ))}
      </Stats>
      <div className="lo-guard-columns">
        {all.total > 0 && <Counts report={report} shown={shown} />}
        <Recent report={report} />
      </div>
    </>
  );
}

function Counts({ report, shown }: { report: Report; shown: (typeof measures)[number][] }) {
  const [by, setBy] = useState<(typeof groupings)[number]["value"]>("by_tool");
  const grouping = groupings.find(({ value }) => value === by)?.label ?? "";
  const nameOf = ({ name }: Tally) => (by === "by_kind" ? titleOf(report, name) : name);
  return (
    <Card
      flush
      title="Counts"
      actions={<Segmented label="Count by" value={by} options={[...groupings]} onChange={setBy} />}
    >
      <Table<Tally>
        label={`Interventions by ${grouping.toLowerCase()}`}
        rows={report.tallies[by]}
        rowKey={({ name }) => name}
        columns={[
          { key: "name", header: grouping, cell: (row) => <span className="lo-guard-name">{nameOf(row)}</span> },
          ...shown.map(({ key, label }) => ({
            key,
            header: label,
            align: "right" as const,
            sort: (row: Tally) => row[key],
            cell: (row: Tally) => <span className={row[key] ? "" : "lo-muted"}>{formatNumber(row[key])}</span>,
          })),
        ]}
      />
    </Card>
  );
}

function Recent({ report }: { report: Report }) {
  const [kind, setKind] = useState("");
  const [limit, setLimit] = useState(pageSize);
  const exporting = $api.useMutation("post", "/api/guard/export", {
    onSuccess: ({ path }) =>
      toast(`Exported to ${path}`, { action: { label: "Copy path", run: () => navigator.clipboard.writeText(path) } }),
  });
  const kinds = [...new Set(report.recent.map((entry) => entry.kind))].sort();
  const entries = report.recent.filter((entry) => !kinds.includes(kind) || entry.kind === kind);
  const options = [
    { value: "", label: "All guardrails" },
    ...kinds.map((value) => ({ value, label: titleOf(report, value) })),
  ];
  return (
    <Card
      flush
      title="Recent"
      actions={
        <Inline gap={2}>
          <Select label="Show guardrail" value={kind} options={options} onChange={setKind} />
          <Button
            icon={Download}
            busy={exporting.isPending}
            onClick={() => exporting.mutate({ params: about(report), body: { format: "csv" } })}
          >
            Export CSV
          </Button>
        </Inline>
      }
    >
      <ol className="lo-guard-list" aria-label="Recent interventions">
        {entries.slice(0, limit).map((entry) => (
          <Entry key={JSON.stringify(entry)} entry={entry} title={titleOf(report, entry.kind)} />
        ))}
        {entries.length === 0 && <li className="lo-muted">They have expired with their runs.</li>}
        {entries.length > limit && (
          <li>
            <Button small variant="ghost" onClick={() => setLimit(limit + 2 * pageSize)}>
              Show more
            </Button>
          </li>
        )}
      </ol>
    </Card>
  );
}

function Entry({ entry, title }: { entry: Schemas["GuardEntry"]; title: string }) {
  const { before, after } = entry;
  return (
    <li>
      <Inline align="start" gap={2}>
        <EffectBadge intervention={entry} />
        <span className="lo-guard-text">
          {title}: <Prose text={entry.summary} />
        </span>
      </Inline>
      {entry.effect === "changed" ? (
        <BeforeAfter before={before || "(not given)"} after={after ?? ""} />
      ) : (
        <div className="lo-guard-quote">
          {before && <p className="lo-mono">{before}</p>}
          {after && <p>{after}</p>}
        </div>
      )}
      <p className="lo-small lo-muted lo-guard-text">
        {[entry.tool || "Start of the turn", entry.model].filter(Boolean).join(" · ")} · <Ago time={entry.at} /> ·{" "}
        <a href={`#/runs/${encodeURIComponent(entry.run)}?step=${entry.step}`}>
          Run {shortId(entry.run)}, step {entry.step}
        </a>
      </p>
    </li>
  );
}
