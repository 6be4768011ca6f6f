import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { root } from "./checkout.mjs";

const ASSET = /new URL\(\s*"(\.\.?\/[^"]+)",\s*import\.meta\.url,?\s*\)/g;

/** Ships whatever our source names with `new URL("./file", import.meta.url)`, so that it works bundled or not. */
export function collectAssets(assets) {
  const rewrite = (path) =>
    readFileSync(path, "utf8").replace(ASSET, (_, name) => {
      const source = resolve(dirname(path), name);
      const copy = `./assets/${relative(root, source)}${name.endsWith("/") ? "/" : ""}`;
      assets.set(copy, source);
      return `new URL(${JSON.stringify(copy)}, import.meta.url)`;
    });
  return {
    name: "assets",
    setup: (esbuild) => esbuild.onLoad({ filter: /\.ts$/ }, ({ path }) => ({ loader: "ts", contents: rewrite(path) })),
  };
}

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
