import type { components } from "./schema.gen";

/** The core's types, generated from its OpenAPI document. */
export type Schemas = components["schemas"];

export type Run = Schemas["Run"];
export type Step = Schemas["Step"];
export type Finding = Schemas["Finding"];
export type Intervention = Schemas["Intervention"];
export type Verdict = Run["verdict"];
export type Outcome = Step["outcome"];
