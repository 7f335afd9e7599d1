import { TrendingDown, TrendingUp } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api";
import {
  Ago,
  Badge,
  Button,
  Card,
  type Column,
  Details,
  Dialog,
  formatDuration,
  formatNumber,
  formatPercent,
  Meter,
  plural,
  Stack,
  Table,
} from "@/ui";
import { Figure } from "@/ui/characters";

type Tally = Schemas["AdvisorRecord"];
type Tool = Schemas["AdvisorToolRecord"];
type Count = Schemas["AdvisorCount"];

const share = ({ uses, successes }: Count) => (uses === 0 ? -1 : successes / uses);
const timed = (ms: number) => (ms === 0 ? "–" : formatDuration(ms));
const trendOrder: Record<Tally["trend"], number> = { worse: 0, better: 1, steady: 2, unknown: 3 };

/** Three failures in a row are where the streak guard would step in. */
const worryingStreak = 3;

function sharedColumns<T extends Tally>(enough: number): Column<T>[] {
  return [
    { key: "uses", header: "Calls", align: "right", sort: (r) => r.uses, cell: (r) => formatNumber(r.uses) },
    { key: "reliability", header: "Reliability", sort: share, cell: (r) => <Reliability count={r} enough={enough} /> },
    { key: "trend", header: "Last 14 days", sort: (r) => trendOrder[r.trend], cell: (r) => <Trend record={r} /> },
    { key: "repeats", header: "Repeats", align: "right", sort: (r) => r.repeats, cell: (r) => formatNumber(r.repeats) },
  ];
}

export function ToolTable({ tools, enough }: { tools: Tool[]; enough: number }) {
  const [opened, setOpened] = useState<string>();
  const tool = tools.find(({ name }) => name === opened);
  const name = (t: Tool) => (
    <button type="button" className="lo-tools-name" title={t.name} onClick={() => setOpened(t.name)}>
      <Figure character={t.character.id} mood="working" size={22} />
      <span className="lo-mono lo-truncate">{t.name}</span>
    </button>
  );
  const columns: Column<Tool>[] = [
    { key: "name", header: "Tool", sort: (t) => t.name, cell: name },
    ...sharedColumns<Tool>(enough),
    {
      key: "streak",
      header: "Streak",
      align: "right",
      sort: (t) => t.fail_streak || -t.success_streak,
      cell: (t) => <Streak tool={t} />,
    },
    { key: "median", header: "Median", align: "right", sort: (t) => t.median_ms, cell: (t) => timed(t.median_ms) },
  ];
  return (
    <>
      <Card flush>
        <Table
          label="Tools"
          rows={tools}
          rowKey={(t) => t.name}
          columns={columns}
          initialSort={{ key: "uses", descending: true }}
          onRowClick={(t) => setOpened(t.name)}
        />
      </Card>
      <Dialog
        open={tool !== undefined}
        onClose={() => setOpened(undefined)}
        title={tool?.name ?? ""}
        actions={<Button onClick={() => setOpened(undefined)}>Close</Button>}
      >
        {tool && <ToolDetails tool={tool} enough={enough} />}
      </Dialog>
    </>
  );
}

export function ModelTable({ models, enough }: { models: Tally[]; enough: number }) {
  const columns: Column<Tally>[] = [
    { key: "name", header: "Model", sort: (m) => m.name, cell: (m) => <ModelName name={m.name} /> },
    ...sharedColumns(enough),
    {
      key: "last",
      header: "Last used",
      align: "right",
      sort: (m) => Date.parse(m.last_used ?? "") || 0,
      cell: (m) => m.last_used && <Ago time={m.last_used} />,
    },
  ];
  return (
    <Card flush>
      <Table
        label="Models"
        rows={models}
        rowKey={(m) => m.name}
        columns={columns}
        initialSort={{ key: "uses", descending: true }}
      />
    </Card>
  );
}

function ModelName({ name }: { name: string }) {
  return (
    <span className="lo-tools-name" title={name}>
      <span className="lo-mono lo-truncate">{name}</span>
    </span>
  );
}

function ToolDetails({ tool, enough }: { tool: Tool; enough: number }) {
  const items = [
    { label: "Succeeded", value: `${formatNumber(tool.successes)} of ${plural(tool.uses, "call")}` },
    { label: "Blocked", value: `${formatNumber(tool.blocked)}, not counted as calls` },
    { label: "Repeats", value: `${formatNumber(tool.repeats)} within 30 seconds of an identical call` },
    { label: "Median time", value: timed(tool.median_ms) },
    { label: "95th percentile", value: timed(tool.p95_ms) },
    { label: "Last used", value: tool.last_used ? <Ago time={tool.last_used} /> : "Never" },
  ];
  const columns: Column<Tool["models"][number]>[] = [
    { key: "model", header: "Model", cell: (m) => <ModelName name={m.model} /> },
    { key: "uses", header: "Calls", align: "right", cell: (m) => formatNumber(m.uses) },
    { key: "reliability", header: "Reliability", cell: (m) => <Reliability count={m} enough={enough} /> },
  ];
  return (
    <Stack>
      <Details items={items} />
      {tool.models.length > 0 && (
        <Card flush>
          <Table label="By model" rows={tool.models} rowKey={(m) => m.model} columns={columns} />
        </Card>
      )}
      <a href={`#/runs?q=${encodeURIComponent(tool.name)}`}>Find the runs that used it</a>
    </Stack>
  );
}

function Reliability({ count, enough }: { count: Count; enough: number }) {
  if (count.uses === 0) return <span className="lo-muted">Never ran</span>;
  const limited = count.uses < enough;
  const value = share(count);
  const tone = limited ? "neutral" : value >= 0.8 ? "ok" : value >= 0.5 ? "warn" : "bad";
  return (
    <span
      className="lo-tools-reliability"
      title={`${count.successes} of ${count.uses} succeeded${limited ? "; limited history" : ""}`}
    >
      <span>{limited ? `${count.successes}/${count.uses}` : formatPercent(value)}</span>
      <Meter value={value} tone={tone} label="Reliability" />
    </span>
  );
}

function Streak({ tool }: { tool: Tool }) {
  if (tool.fail_streak === 0)
    return <span className="lo-muted">{tool.success_streak ? `${formatNumber(tool.success_streak)} OK` : "–"}</span>;
  const text = `${formatNumber(tool.fail_streak)} failed`;
  return tool.fail_streak >= worryingStreak ? <Badge tone="bad">{text}</Badge> : text;
}

const bar = { width: 4, pitch: 5, height: 20 };

/** A bar for each day's calls, with its failures on top, and a word where the change is beyond chance. */
function Trend({ record: { days, trend } }: { record: Tally }) {
  const tallest = Math.max(1, ...days.map((day) => day.uses));
  const heightOf = (calls: number) => calls && Math.max(2, (bar.height * calls) / tallest);
  const calls = days.reduce((sum, day) => sum + day.uses, 0);
  const failures = calls - days.reduce((sum, day) => sum + day.successes, 0);
  const label = `${plural(calls, "call")} in 14 days, ${formatNumber(failures)} failed`;
  return (
    <span className="lo-tools-trend" title={label}>
      <svg width={days.length * bar.pitch} height={bar.height} role="img" aria-label={label}>
        {[...days.entries()].map(([at, { uses, successes }]) => {
          const height = heightOf(uses) || 1;
          const place = { x: at * bar.pitch, y: bar.height - height, width: bar.width, rx: 1 };
          return (
            <g key={at}>
              <rect {...place} height={height} data-part={uses ? "calls" : "none"} />
              <rect {...place} height={heightOf(uses - successes)} data-part="failures" />
            </g>
          );
        })}
      </svg>
      {trend === "worse" && (
        <Badge tone="warn" icon={TrendingDown} title="Fails more often than before this week">
          Worse
        </Badge>
      )}
      {trend === "better" && (
        <Badge tone="ok" icon={TrendingUp} title="Fails less often than before this week">
          Better
        </Badge>
      )}
    </span>
  );
}
