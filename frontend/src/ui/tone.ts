import "./common.css";

/** What a colour means. An element's `data-tone` sets `--lo-tone`, `--lo-tone-soft` and `--lo-tone-fill`. */
export type Tone = "neutral" | "accent" | "ok" | "warn" | "bad";

/** Joins the class names that apply. */
export function cx(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
