import { $api, useRefreshOn } from "@/api";
import { Callout, formatNumber, Inline, Meter, Prose, plural } from "@/ui";

/** Says that the list is not whole: while Hermes's history is being read, and if some of it could not be. */
export function Importing() {
  const { data } = $api.useQuery("get", "/api/history");
  useRefreshOn("history", "/api/history");
  if (data?.running && data.total > 0) {
    return (
      <Inline className="lo-runs-notice" gap={3}>
        <span className="lo-muted lo-small lo-num">
          Importing Hermes's history, {formatNumber(data.done)} of {formatNumber(data.total)}
        </span>
        <Meter value={data.done / data.total} label="History imported" />
      </Inline>
    );
  }
  if (!data?.unread) return null;
  return (
    <div className="lo-runs-notice">
      <Callout tone="warn" title={`${plural(data.unread, "part")} of Hermes's history could not be read`}>
        <Prose text={data.problems[0] ?? ""} /> <Prose text="`lookout import` tries again and lists the reasons." />
      </Callout>
    </div>
  );
}
