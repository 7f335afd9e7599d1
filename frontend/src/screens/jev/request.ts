import type { Schemas } from "@/api/types";

/** A question as the form holds it. `options` has one label or level a line. */
export type Draft = {
  id: number;
  name: string;
  type: Schemas["JevCardAnswer"]["type"];
  instructions: string;
  options: string;
};

const quote = (text: string | null) => JSON.stringify(text);

/** Written as text, because an object would reorder numeric names and swallow a repeated one. */
const object = (members: readonly (readonly [string, string])[]) =>
  `{${members.map(([name, value]) => `${quote(name)}:${value}`).join(",")}}`;

/** The arguments of jev_evaluate as JSON. A state that is a JSON object, list or string goes as such, any other as text. */
export function requestText(state: string, asked: string | readonly Draft[]): string {
  return object([
    ["state", isJSON(state) ? state : quote(state)],
    typeof asked === "string"
      ? ["preset", quote(asked)]
      : ["questions", object(asked.map((draft) => [draft.name.trim(), question(draft)]))],
  ]);
}

function isJSON(text: string): boolean {
  try {
    JSON.parse(text);
    return /^\s*["[{]/.test(text);
  } catch {
    return false;
  }
}

function question({ type, instructions, options }: Draft): string {
  const lines = options.split("\n").flatMap((line) => line.trim() || []);
  const members: [string, string][] = [
    ["type", quote(type)],
    ["instructions", quote(instructions)],
  ];
  if (type === "score") members.push(["criteria", JSON.stringify(lines)]);
  if (type === "choice") members.push(["criteria", object(lines.map(labelled))]);
  return object(members);
}

function labelled(line: string): [string, string] {
  const [, label = line, description] = /^(.+?):\s+(.+)$/.exec(line) ?? [];
  return [label, quote(description ?? null)];
}
