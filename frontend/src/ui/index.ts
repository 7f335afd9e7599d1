// The design system. Every part takes plain props and needs only React, so it also runs inside Hermes Desktop.

export * from "./button";
export * from "./dialog";
export * from "./figures";
export * from "./form";
export * from "./format";
export * from "./layout";
export * from "./marks";
export * from "./states";
export * from "./stepper";
export * from "./table";
export * from "./tabs";
export * from "./text";
export { toast } from "./toast";
export * from "./tone";
