import { expect, expectAccessible, test } from "@/testing/fixture";

test("a link signs in one tab, once, and the page never looks well while the core is down", async ({
  page,
  core,
  context,
}) => {
  const { url } = JSON.parse(await core.cli("--link", "--json"));
  await page.clock.install();
  await page.goto(`${url}&to=/runs`);
  await expect(page.getByText("No runs yet")).toBeVisible();
  expect(page.url()).not.toContain("code=");
  await page.reload();
  await expect(page.getByText("No runs yet")).toBeVisible();

  const second = await context.newPage();
  await second.goto(url);
  await expect(second.getByText("This tab is not signed in")).toBeVisible();
  await expectAccessible(second, "signed-out");
  await second.close();

  core.signal("SIGSTOP");
  await expect(async () => {
    await page.clock.fastForward(16_000);
    await expect(page.getByRole("link", { name: "Not connected" })).toBeVisible({ timeout: 200 });
  }).toPass();
  core.signal("SIGCONT");
  await expect(page.getByText("No runs yet")).toBeVisible();

  await core.stop();
  await expect(page.getByText("Lookout's core does not answer")).toBeVisible();
  await expect(page.getByRole("link", { name: "Not connected" })).toBeVisible();
  await expect(page.getByText("No runs yet")).toBeHidden();
  await expectAccessible(page, "core-down");

  await core.start();
  await expect(page.getByText("This tab is not signed in")).toBeVisible();
  await page.goto(`${JSON.parse(await core.cli("--link", "--json")).url}&to=/runs`);
  await expect(page.getByText("No runs yet")).toBeVisible();
});

test("the palette finds runs, screens and commands", async ({ page, core }) => {
  await (await core.plugin()).turn("Water the ferns.").think().end("Done.");
  await core.open("/settings");
  const choose = async (words: string, option: RegExp) => {
    await page.keyboard.press("Control+k");
    await page.getByRole("dialog").getByRole("combobox").pressSequentially(words, { delay: 30 });
    await expect(page.getByRole("option", { name: option, selected: true })).toBeVisible();
    await page.keyboard.press("Enter");
  };

  await choose("the ferns", /Water the ferns/);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Water the ferns.");
  await page.keyboard.press("Control+k");
  await expectAccessible(page, "palette");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Water the ferns.");

  await choose("privacy", /Settings: Privacy/);
  await expect(page.getByRole("tab", { name: "Privacy", selected: true })).toBeVisible();
  await choose("dark", /Theme: Dark/);
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");

  const second = page.getByRole("navigation").getByRole("link").nth(1);
  await second.waitFor();
  await page.keyboard.press("2");
  await expect(second).toHaveAttribute("aria-current", "page");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toBeVisible();
});
