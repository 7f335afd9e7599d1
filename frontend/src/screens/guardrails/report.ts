import type { Schemas } from "@/api";

export type Report = Schemas["GuardReport"];
export type Tally = Schemas["GuardTally"];

/** The parameters of a request about the report's profile. */
export const about = ({ profile }: Report) => ({ query: { profile } });

export const titleOf = (report: Report, kind: string) =>
  report.switches.find(({ name }) => name === kind)?.title ?? kind;
