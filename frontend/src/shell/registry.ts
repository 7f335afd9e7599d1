import type { Screen } from "./screens";

const found = import.meta.glob<Screen>("../screens/*/screen.tsx", { eager: true, import: "screen" });

export const screens = Object.values(found);

/** The screens of the sidebar, in its order. The window opens on the first. */
export const listed = screens.filter((screen) => screen.order).sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
