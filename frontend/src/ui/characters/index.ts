export type { CharacterId } from "./costumes";
export { Figure } from "./figure";
export type { Mood } from "./rig";
export { usePageVisible } from "./visible";
