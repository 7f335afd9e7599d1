import type { LucideIcon } from "lucide-react";
import { type ComponentType, createContext } from "react";
import type { Route } from "./router";

export type ScreenProps = Omit<Route, "path">;

/** What `screens/NAME/screen.tsx` exports as `screen`. */
export type Screen = {
  path: string;
  title: string;
  icon: LucideIcon;
  /** Its place in the sidebar. Without one it is reached only by links and the command palette. */
  order?: number;
  component: ComponentType<ScreenProps>;
  /** Shown beside the title in the sidebar. */
  Badge?: ComponentType;
  /** Prefixes of the settings that it edits, which Settings then leaves to it. */
  covers?: readonly string[];
};

/** An empty profile stands for all of them. */
export type PanelProps = { profile: string };

/** What `screens/NAME/panel.tsx` exports as `panel`: a tab of Settings. */
export type Panel = {
  id: string;
  title: string;
  order: number;
  component: ComponentType<PanelProps>;
  /** Prefixes of the settings that it edits. A panel with none is not offered a choice of profile. */
  covers?: readonly string[];
};

/** Every screen, for a screen that refers to the others. Importing their list would be a cycle. */
export const AllScreens = createContext<readonly Screen[]>([]);
