import { expect, test, vi } from "vitest";
import { paced } from "./paced";

test("a burst runs the work at once and one more time after it, even if the work fails", async () => {
  vi.useFakeTimers();
  const work = vi.fn(() => Promise.reject(new Error("the core is down")));
  const trigger = paced(work);
  for (let n = 0; n < 100; n++) trigger();
  expect(work).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect(work).toHaveBeenCalledTimes(2);
  trigger();
  expect(work).toHaveBeenCalledTimes(3);
});
