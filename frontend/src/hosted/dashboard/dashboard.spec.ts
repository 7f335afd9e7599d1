import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, test } from "@/testing/fixture";

test("the tab and the Cron card render in the real dashboard", async ({ page, core }) => {
  const edit = { tool: "write_file", args: { path: "cart.py", content: "x = 1\n" } };
  await core.useLab({ scripts: { fix: [{ calls: [edit] }, { text: "Fixed, and the tests pass." }] } });
  const created = await core.hermes("cron", "create", "every 1h", "Fix it. (script fix)", "--name", "Nightly fix");
  await core.hermes("cron", "run", /\b[0-9a-f]{12}\b/.exec(created)?.[0] ?? "");

  const dashboard = spawn(
    process.env.HERMES_BIN ?? "hermes",
    ["dashboard", "--port", "0", "--no-open", "--skip-build"],
    {
      env: { ...core.env, PYTHONUNBUFFERED: "1" },
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  try {
    let address = "";
    for await (const line of createInterface(dashboard.stdout)) {
      address = /http:\/\/127\.0\.0\.1:[1-9]\d*/.exec(line)?.[0] ?? "";
      if (address) break;
    }
    await page.route(
      (url) => url.origin !== address,
      (route) => route.abort(),
    );
    await page.setViewportSize({ width: 1280, height: 860 });
    const photograph = (name: string) =>
      process.env.SHOTS && page.screenshot({ path: `${process.env.SHOTS}/${name}.png` });
    expect((await page.request.get(`${address}/api/plugins/lookout/api/runs`)).status()).toBe(401);

    await page.goto(`${address}/cron`);
    await expect(page.getByRole("region", { name: "Job health" })).toContainText("Nightly fix");
    await photograph("dashboard-cron");
    await page.getByRole("link", { name: "Lookout" }).click();
    await page.getByRole("link", { name: "Nightly fix" }).click();
    await expect(page.getByRole("article")).toContainText("Fixed, and the tests pass.");
    await photograph("dashboard-run");

    await core.stop();
    await expect(page.getByText("Lookout is not running")).toBeVisible();
  } finally {
    dashboard.kill();
    await once(dashboard, "exit");
  }
});
