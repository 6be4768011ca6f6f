import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { root } from "./checkout.mjs";

const ASSET = /new URL\(\s*"(\.\.?\/[^"]+)",\s*import\.meta\.url,?\s*\)/g;

/** Passes each of our source files through these, in order. */
export function rewriteSource(...rewrites) {
  const load = ({ path }) => ({
    loader: "ts",
    contents: rewrites.reduce((text, rewrite) => rewrite(text, path), readFileSync(path, "utf8")),
  });
  return { name: "rewrite", setup: (esbuild) => esbuild.onLoad({ filter: /\.ts$/ }, load) };
}

/** Ships whatever our source names with `new URL("./file", import.meta.url)`, so that it works bundled or not. */
export const collectAssets = (assets) => (text, path) =>
  text.replace(ASSET, (_, name) => {
    const source = resolve(dirname(path), name);
    const copy = `./assets/${relative(root, source)}${name.endsWith("/") ? "/" : ""}`;
    assets.set(copy, source);
    return `new URL(${JSON.stringify(copy)}, import.meta.url)`;
  });

/** The two mean the same, but for the first esbuild keeps all of zod, with its messages in every language. */
export const shakeZod = (text) => text.replace('import { z } from "zod"', 'import * as z from "zod"');

/** Leaves what is reached by `import()` out of this bundle, and notes it in `entryPoints` for the next. */
export function deferImports(entryPoints) {
  return {
    name: "defer",
    setup(esbuild) {
      esbuild.onResolve({ filter: /./ }, async ({ path, kind, resolveDir }) => {
        if (kind !== "dynamic-import" || isBuiltin(path)) return;
        const found = await esbuild.resolve(path, { kind: "import-statement", resolveDir });
        if (found.errors.length > 0) return { errors: found.errors };
        const name = relative(root, found.path)
          .replace(/^\w+\/|src\/|\.\w+$/g, "")
          .replaceAll("/", "-");
        entryPoints[name] = found.path;
        return { path: `./${name}.js`, external: true };
      });
    },
  };
}
