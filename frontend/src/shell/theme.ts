import { Monitor, Moon, Sun } from "lucide-react";
import { createStore } from "@/ui/store";

export const themes = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

type Theme = (typeof themes)[number]["value"];

const storageKey = "lookout.theme";

export const theme = createStore<Theme>(
  themes.find(({ value }) => value === localStorage.getItem(storageKey))?.value ?? "system",
);

/** Keeps the page in the chosen theme, or else in the system's. */
export function followTheme() {
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const system = systemDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = theme.get() === "system" ? system : theme.get();
  };
  apply();
  systemDark.addEventListener("change", apply);
  theme.subscribe(apply);
  theme.subscribe(() => localStorage.setItem(storageKey, theme.get()));
}
