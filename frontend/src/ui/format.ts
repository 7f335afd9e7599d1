const second = 1000;
const minute = 60 * second;
const hour = 60 * minute;
const day = 24 * hour;

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** 12,400 */
export function formatNumber(n: number): string {
  return whole.format(n);
}

/** 12.4k */
export function formatCount(n: number): string {
  return compact.format(n).replace("K", "k");
}

/** Formats a share from 0 to 1. Only none reads 0%, and only all reads 100%. */
export function formatPercent(share: number): string {
  if (share > 0 && share < 0.005) return "<1%";
  if (share >= 0.995 && share < 1) return ">99%";
  return `${Math.round(share * 100)}%`;
}

/** 48.2 MiB */
export function formatBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const size = bytes / 1024 ** power;
  return `${Number(size.toFixed(size < 100 ? 1 : 0))} ${units[power]}`;
}

/** 340ms, 2.4s, 3m 5s, 2h 10m, 3d 4h */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 9950) return `${Number((ms / second).toFixed(1))}s`;
  const rounded = Math.round(ms / second) * second;
  const pair = (big: number, bigUnit: string, small: number, smallUnit: string) => {
    const rest = Math.floor((rounded % big) / small);
    return `${Math.floor(rounded / big)}${bigUnit}${rest ? ` ${rest}${smallUnit}` : ""}`;
  };
  if (rounded < minute) return `${rounded / second}s`;
  if (rounded < hour) return pair(minute, "m", second, "s");
  if (rounded < day) return pair(hour, "h", minute, "m");
  return pair(day, "d", hour, "h");
}

/** "just now", "5m ago" or "in 2h" */
export function formatAgo(time: string, now = Date.now()): string {
  const past = now - Date.parse(time);
  const span = Math.abs(past);
  if (Number.isNaN(span)) return "unknown";
  if (span < minute) return past > -5 * second ? "just now" : "in <1m";
  const [size, unit] = span < hour ? [minute, "m"] : span < day ? [hour, "h"] : [day, "d"];
  const amount = `${Math.floor(span / size)}${unit}`;
  return past > 0 ? `${amount} ago` : `in ${amount}`;
}

/** "Mar 4, 14:05:09", in the user's time zone */
export function formatTime(time: string): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "unknown";
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const days = date.toLocaleDateString("en", { year, month: "short", day: "numeric" });
  return `${days}, ${date.toLocaleTimeString("en", { hourCycle: "h23" })}`;
}

/** "1 run" or "2 runs" */
export function plural(n: number, one: string, many = `${one}s`): string {
  return `${formatNumber(n)} ${n === 1 ? one : many}`;
}

/** The prefix of an id that the command line accepts. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The sentence to show for anything that was thrown. */
export function errorText(error: unknown): string {
  return error instanceof Error && error.message ? error.message : "Something went wrong. Try again.";
}
