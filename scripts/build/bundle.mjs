import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { root } from "./checkout.mjs";

const dist = join(root, "dist");
const ASSET = /new URL\(\s*"(\.\.?\/[^"]+)",\s*import\.meta\.url,?\s*\)/g;

/** Ships whatever our source names with `new URL("./file", import.meta.url)`, so that it works bundled or not. */
const assets = {
  name: "assets",
  setup(esbuild) {
    esbuild.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8").replace(ASSET, (_, name) => {
        const source = resolve(dirname(path), name);
        const copy = join("assets", relative(root, source));
        cpSync(source, join(dist, copy), { recursive: true });
        return `new URL(${JSON.stringify(`./${copy}${name.endsWith("/") ? "/" : ""}`)}, import.meta.url)`;
      }),
    }));
  },
};

/** Every `import()` becomes a chunk of its own, so a command loads only what it uses. */
export async function bundle() {
  for (const name of existsSync(dist) ? readdirSync(dist) : []) {
    if (name !== "web") rmSync(join(dist, name), { recursive: true });
  }
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  await build({
    absWorkingDir: root,
    entryPoints: { torpor: "apps/cli/src/main.ts" },
    outdir: dist,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    // These two bring WebAssembly and native code, and are the only packages that an install fetches.
    external: Object.keys(dependencies),
    // CommonJS libraries require Node's own modules at run time.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    plugins: [assets],
    logLevel: "warning",
  });
}
