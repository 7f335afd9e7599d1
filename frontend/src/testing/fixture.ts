import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { Core } from "./core";

export { expect };

/** The browser logs every refused request, also those that a test provokes and the page explains. */
const provoked = /^Failed to load resource|^WebSocket connection to/;

/** Gives each test a core of its own, and fails it if the page throws or logs an error. */
export const test = base.extend<{ core: Core }>({
  core: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.type() === "error" && !provoked.test(line.text()) && faults.push(line.text()));
    const core = await Core.create(page);
    await use(core);
    await core.dispose();
    expect(faults).toEqual([]);
  },
});

/**
 * Checks the page with axe in light and dark, and that it does not scroll sideways. With a name, and a folder in
 * SHOTS, it also saves screenshots.
 */
export async function expectAccessible(page: Page, name?: string) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    if (name && process.env.SHOTS) await photograph(page, join(process.env.SHOTS, `${name}-${colorScheme}`));
    // Only colours differ between the themes. Legacy mode saves opening a second page, and there are no frames.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
    );
    expect(found, `axe, ${colorScheme}`).toEqual([]);
  }
  const sideways = await page
    .locator(".lo-page-scroll")
    .evaluateAll((pages) => pages.some((p) => p.scrollWidth > p.clientWidth));
  expect(sideways, "the page scrolls sideways").toBe(false);
}

async function photograph(page: Page, prefix: string) {
  for (const size of [{ width: 1360, height: 860 }, page.viewportSize() ?? { width: 900, height: 600 }]) {
    await page.setViewportSize(size);
    await page.screenshot({ path: `${prefix}-${size.width}.png` });
  }
}
