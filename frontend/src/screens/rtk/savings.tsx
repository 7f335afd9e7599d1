import { $api, useRefreshOn } from "@/api";
import { formatCount, formatNumber, formatPercent, plural, Query, Section, Sparkline, Stat, Stats } from "@/ui";

const shownDays = 30;

export function Savings() {
  const savings = $api.useQuery("get", "/api/rtk/savings");
  useRefreshOn("rtk-ran", "/api/rtk/savings");
  return (
    <Section
      title="Savings"
      description="RTK's own estimate, at four bytes a token. It covers every agent of yours that uses RTK."
    >
      <Query of={savings}>
        {({ saved_tokens, saved_percent, commands, input_tokens, output_tokens, days = [] }) => {
          const daily = days.slice(-shownDays).map((day) => Math.max(day.saved_tokens, 0));
          return (
            <Stats>
              <Stat label="Tokens saved" value={formatCount(saved_tokens)}>
                {daily.length > 1 && (
                  <Sparkline values={daily} label={`Tokens saved on the last ${plural(daily.length, "day")} of use`} />
                )}
              </Stat>
              <Stat label="Share of output" value={formatPercent(saved_percent / 100)} />
              <Stat
                label="Tokens before, after"
                value={`${formatCount(input_tokens)} → ${formatCount(output_tokens)}`}
              />
              <Stat label="Commands" value={formatNumber(commands)} />
            </Stats>
          );
        }}
      </Query>
    </Section>
  );
}
