import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./ui/tokens.css";
import "./shell/reset.css";

import { createRoot } from "react-dom/client";
import { followLink, goTo } from "./api/session";
import { wails } from "./api/wails";
import { App } from "./shell/app";
import { followTheme } from "./shell/theme";

followTheme();
await followLink();
// A new link that is pasted into an open tab changes only the hash.
addEventListener("hashchange", followLink);
wails()?.EventsOn("lookout:navigate", goTo);

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
