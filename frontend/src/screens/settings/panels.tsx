import { useContext } from "react";
import { AllScreens, type Panel, type PanelProps } from "@/shell/screens";
import { DoctorPanel } from "./doctor";
import { GeneralPanel, RulesPanel } from "./general";
import { PrivacyPanel } from "./privacy";

const found = import.meta.glob<Panel>("../*/panel.tsx", { eager: true, import: "panel" });

const own: Panel[] = [
  { id: "general", title: "General", order: 10, covers: [], component: Remainder },
  { id: "rules", title: "Rules", order: 20, covers: ["rules."], component: RulesPanel },
  { id: "privacy", title: "Privacy", order: 80, covers: ["retention_days"], component: PrivacyPanel },
  { id: "doctor", title: "Doctor", order: 90, component: DoctorPanel },
];

/** The tabs of Settings, in order. */
export const panels = [...own, ...Object.values(found)].sort((a, b) => a.order - b.order);

function Remainder({ profile }: PanelProps) {
  const elsewhere = useContext(AllScreens).filter((screen) => screen.covers);
  const covered = [...panels, ...elsewhere].flatMap((place) => place.covers ?? []);
  return <GeneralPanel profile={profile} covered={covered} elsewhere={elsewhere} />;
}
