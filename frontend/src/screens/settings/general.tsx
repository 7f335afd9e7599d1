import type { PanelProps, Screen } from "@/shell/screens";
import { theme, themes } from "@/shell/theme";
import { Card, Code, Inline, LinkButton, OptionRow, Query, Section, Segmented } from "@/ui";
import { SettingField, SettingList, useSettings } from "./fields";
import { labelOf, sectionOf } from "./labels";

type Props = PanelProps & {
  /** Prefixes of the settings that are edited in another place. */
  covered: readonly string[];
  /** The screens that edit settings of their own. */
  elsewhere: readonly Screen[];
};

/** Every setting that has no better place, so a new one appears without a line of front-end code. */
export function GeneralPanel({ profile, covered, elsewhere }: Props) {
  const { query } = useSettings(profile);
  return (
    <Query of={query}>
      {({ entries, path }) => {
        const keys = entries.map(({ key }) => key).filter((key) => !covered.some((prefix) => key.startsWith(prefix)));
        return (
          <>
            {[...new Set(keys.map(sectionOf))].map((section) => (
              <Section key={section} title={labelOf(section)}>
                <Card flush>
                  {keys
                    .filter((key) => sectionOf(key) === section)
                    .map((key) => (
                      // The window belongs to no profile.
                      <SettingField key={key} name={key} profile={section === "window" ? "" : profile} />
                    ))}
                </Card>
              </Section>
            ))}
            <Appearance />
            {elsewhere.length > 0 && (
              <Section title="On their own screens">
                <Inline wrap>
                  {elsewhere.map(({ path, title, icon }) => (
                    <LinkButton key={path} href={`#${path}`} icon={icon}>
                      {title}
                    </LinkButton>
                  ))}
                </Inline>
              </Section>
            )}
            <p className="lo-muted lo-small">
              Changes apply at once and are kept in <Code>{path}</Code>, which you can also edit by hand.
            </p>
          </>
        );
      }}
    </Query>
  );
}

function Appearance() {
  return (
    <Section title="Appearance">
      <Card flush>
        <OptionRow title="Theme" description="Kept by this window or browser.">
          <Segmented label="Theme" value={theme.useValue()} options={themes} onChange={theme.set} />
        </OptionRow>
      </Card>
    </Section>
  );
}

export function RulesPanel({ profile }: PanelProps) {
  return (
    <Section title="When a run is flagged" description="A change applies to the runs that end after it.">
      <Card flush>
        <SettingList prefix="rules." profile={profile} />
      </Card>
    </Section>
  );
}
