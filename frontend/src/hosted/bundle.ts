// Builds the two scripts that run inside Hermes. Run it in the frontend folder; `make page` does.

import { writeFile } from "node:fs/promises";
import { type BuildOptions, build, type Plugin } from "esbuild";

const notice = "// Lookout. Generated from frontend/src/hosted by `make page`; do not edit.\n";

/** Takes React from the host without named imports, since one that the host lacks would fail the whole load. */
const hostReact: Plugin = {
  name: "host-react",
  setup(bundler) {
    const modules: Record<string, string> = {
      react: "module.exports = hostReact;",
      "react/jsx-runtime": `
        export const Fragment = hostReact.Fragment;
        export const jsx = (type, props, key) => hostReact.createElement(type, { ...props, key });
        export const jsxs = (type, { children, ...props }, key) => hostReact.createElement(type, { ...props, key }, ...children);`,
    };
    bundler.onResolve({ filter: /^react($|\/|-dom)/ }, ({ path }) =>
      path in modules ? { path, namespace: "host" } : { errors: [{ text: `Hermes does not offer ${path}.` }] },
    );
    bundler.onLoad({ filter: /./, namespace: "host" }, ({ path }) => ({ contents: modules[path] }));
  },
};

/** Returns an entry point's script, which begins with its styles as a constant. */
async function bundle(entry: string, format: BuildOptions["format"]): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    outdir: "unused",
    format,
    bundle: true,
    minify: true,
    write: false,
    target: "chrome120",
    charset: "utf8",
    lineLimit: 200,
    legalComments: "none",
    plugins: [hostReact],
  });
  const text = (ending: string) => outputFiles.find((file) => file.path.endsWith(ending))?.text ?? "";
  return `const lookoutStyles = ${JSON.stringify(text(".css"))};\n${text(".js")}`;
}

/** Older loaders take either word before a quote for an import, even in a string. An escape keeps the word's value. */
const hideImportWords = (script: string) =>
  script.replace(/from(?=\s*["'`])/g, "fro\\u006d").replace(/import(?=\s*\(?\s*["'`])/g, "impor\\u0074");

await writeFile(
  "../desktop-plugin/desktop/plugin.js",
  `${notice}import * as hermesSdk from "@hermes/plugin-sdk";
import * as hostReact from "react";
const lookoutPairing = null;
${hideImportWords(await bundle("src/hosted/desktop/plugin.tsx", "esm"))}`,
);
await writeFile(
  "../desktop-plugin/dashboard/dist/index.js",
  `${notice}(() => {
const hermesSdk = window.__HERMES_PLUGIN_SDK__, hostReact = hermesSdk.React;
${await bundle("src/hosted/dashboard/plugin.tsx", "iife")}})();\n`,
);
