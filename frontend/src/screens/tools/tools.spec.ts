import { expect, expectAccessible, test } from "@/testing/fixture";

const day = 24 * 60 * 60;

test("the records fill as calls are made, sort, advise and reset", async ({ page, core }) => {
  await core.write("plugin-data/rariflat/scores.json", "{ cut off");
  await core.open("/tools");
  const card = page.getByRole("region", { name: "Decision card" });
  const ask = async (task: string) => {
    await page.getByRole("textbox", { name: "Task" }).fill(task);
    await page.keyboard.press("Enter");
  };
  await expect(page.getByText("No tool calls yet")).toBeVisible();
  await expect(page.getByText(/scores in .* were not taken over/)).toBeVisible();
  await ask("run the tests");
  await expect(card).toContainText("No history yet");
  await expectAccessible(page, "tools-empty");

  await core.write(
    "plugin-data/rariflat/scores.json",
    JSON.stringify({ tools: { memory: { uses: 3, successes: 3 } } }),
  );
  const plugin = await core.plugin();
  for (let daysAgo = 13; daysAgo >= 0; daysAgo--) {
    const turn = plugin.turn("Keep the shop going", {
      secondsAgo: daysAgo * day + 600,
      model: daysAgo % 3 ? "large" : "small",
    });
    for (let n = 0; n <= daysAgo % 4; n++) turn.shell(`make part${n}`, "", 0, { seconds: 2 });
    for (const query of ["fees", "rates"])
      turn.call("web_search", { query }, daysAgo < 5 ? { error: "Too many requests" } : { success: true });
    await turn
      .call("search_files", { pattern: "rates" }, { total_count: 1 }, { seconds: 0.03 })
      .end("Some searches failed.");
  }

  const rows = page.getByRole("table", { name: "Tools" }).locator("tbody tr");
  await expect(rows).toHaveText([
    /^terminal33100%/,
    /^web_search2864%Worse.*10 failed/,
    /^search_files14/,
    /^memory33\/3/,
  ]);
  await expect(page.getByText("not taken over")).toHaveCount(0);
  await expect(page.getByRole("table", { name: "Models" }).locator("tbody tr")).toHaveText([/^large/, /^small/]);
  await page.getByRole("table", { name: "Tools" }).getByRole("button", { name: "Reliability" }).click();
  await expect(rows.first()).toContainText("web_search");

  await ask("");
  await expect(card).toContainText("The task is empty");
  await ask("bake a cake");
  await expect(card).toContainText("Nothing fits");
  await ask("search for the rates");
  await expect(card).toContainText('Fits "rates", "search"');
  await expect(card.getByRole("list", { name: "Alternatives" }).getByRole("listitem")).toHaveCount(1);
  await expectAccessible(page, "tools");

  await page.getByRole("button", { name: "web_search" }).click();
  await expect(page.getByRole("dialog").getByRole("table", { name: "By model" })).toContainText("small");
  await expectAccessible(page, "tools-detail");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Reset", exact: true }).click();
  await page.getByRole("button", { name: "Reset scores" }).click();
  await expect(page.getByText("No tool calls yet")).toBeVisible();
});
