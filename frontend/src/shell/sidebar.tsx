import { Search } from "lucide-react";
import type { ComponentType } from "react";
import { Kbd } from "@/ui";
import icon from "../../../build/icons/lookout.svg";
import { Boundary } from "./boundary";
import { HealthLink } from "./health";
import { modifier } from "./keys";
import { listed } from "./registry";
import { useRoute } from "./router";

const [Switcher] = Object.values(
  import.meta.glob<ComponentType>("../screens/hosts/switcher.tsx", { eager: true, import: "Switcher" }),
);

export function Sidebar({ down, onSearch }: { down: boolean; onSearch: () => void }) {
  const route = useRoute();
  return (
    <header className="lo-sidebar">
      <div className="lo-brand">
        <img src={icon} alt="" width={24} height={24} />
        Lookout
      </div>
      <Boundary silent>{Switcher && <Switcher />}</Boundary>
      <button type="button" className="lo-nav-item lo-nav-search" onClick={onSearch}>
        <Search size={15} />
        <span>Search</span>
        <Kbd>{modifier} K</Kbd>
      </button>
      <nav aria-label="Screens">
        {listed.map(({ path, title, icon: Icon, Badge }) => (
          <a
            key={path}
            className="lo-nav-item"
            href={`#${path}`}
            aria-current={path === route.path ? "page" : undefined}
          >
            <Icon size={15} />
            <span>{title}</span>
            <Boundary silent>{Badge && !down && <Badge />}</Boundary>
          </a>
        ))}
      </nav>
      <HealthLink down={down} />
    </header>
  );
}
