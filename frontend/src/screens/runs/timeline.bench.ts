import { expect, test } from "@/testing/fixture";

// The small run is the baseline: with only the rows in view drawn, both should cost the same.
for (const steps of [500, 5000]) {
  test(`scrolling a run of ${steps} steps`, async ({ page, core }) => {
    const turn = (await core.plugin()).turn("Convert every photo.", { secondsAgo: steps });
    for (let n = 1; n <= steps; n++) turn.shell(`convert ${n}.png ${n}.jpg`, `wrote ${n}.jpg`);
    await turn.end("Done.");
    const [{ id }] = JSON.parse(await core.cli("runs", "--json"));
    await page.setViewportSize({ width: 1360, height: 860 });
    await core.open(`/runs/${id}?step=1`);
    await expect(page.getByText("wrote 1.jpg")).toBeInViewport();

    const frames = await page.locator(".lo-timeline-rows").evaluate(async (rows) => {
      const times = [await new Promise(requestAnimationFrame)];
      while (times.length <= 200) {
        rows.scrollBy(0, 60);
        times.push(await new Promise(requestAnimationFrame));
      }
      return times.slice(1).map((time, before) => time - (times[before] ?? 0));
    });
    await expect(page.getByText("convert 410.png")).toBeInViewport();
    const at = (share: number) => frames.toSorted((a, b) => a - b)[frames.length * share]?.toFixed(1);
    process.stdout.write(`${steps} steps, 60 px a frame: p50 ${at(0.5)} ms, p95 ${at(0.95)} ms between frames\n`);
  });
}
