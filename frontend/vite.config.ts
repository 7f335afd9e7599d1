import react from "@vitejs/plugin-react";
import type { Plugin } from "vite";
import { defineConfig } from "vitest/config";

/** Go's embed needs a file in dist, also in a checkout that was never built. */
const keepDist: Plugin = {
  name: "keep-dist",
  generateBundle() {
    this.emitFile({ type: "asset", fileName: ".gitkeep", source: "" });
  },
};

export default defineConfig({
  plugins: [react(), keepDist],
  resolve: { tsconfigPaths: true },
  build: {
    // The content security policy refuses fonts that are inlined as data URLs.
    assetsInlineLimit: 0,
    // The page comes from this machine, so one file loads faster than many.
    chunkSizeWarningLimit: 1000,
  },
  test: { include: ["src/**/*.test.{ts,tsx}"] },
});
