import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { root } from "./checkout.mjs";

const dist = join(root, "dist");
const ASSET = /new URL\(\s*"(\.\.?\/[^"]+)",\s*import\.meta\.url,?\s*\)/g;
const FOR_NODE = { absWorkingDir: root, bundle: true, format: "esm", platform: "node", target: "node20.19" };

/** Every `import()` becomes a chunk of its own, so a command loads only what it uses. A failure leaves dist/ alone. */
export async function bundle() {
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const assets = new Map();
  const { outputFiles } = await build({
    ...FOR_NODE,
    entryPoints: { torpor: "apps/cli/src/main.ts" },
    outdir: dist,
    write: false,
    splitting: true,
    // These two bring WebAssembly and native code, and are the only packages that an install fetches.
    external: Object.keys(dependencies),
    // CommonJS libraries require Node's own modules at run time.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    alias: { "abort-controller": "./scripts/build/native-abort.mjs" },
    plugins: [collectAssets(assets)],
    logLevel: "warning",
  });
  const schema = await manifestSchema();

  mkdirSync(dist, { recursive: true });
  for (const name of readdirSync(dist)) if (name !== "web") rmSync(join(dist, name), { recursive: true });
  for (const { path, contents } of outputFiles) writeFileSync(path, contents);
  for (const [copy, source] of assets) cpSync(source, join(dist, copy), { recursive: true });
  writeFileSync(join(dist, "agent.schema.json"), `${JSON.stringify(schema, null, 2)}\n`);
}

/** Ships whatever our source names with `new URL("./file", import.meta.url)`, so that it works bundled or not. */
function collectAssets(assets) {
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

async function manifestSchema() {
  const entryPoints = ["packages/core/src/manifest/schema.ts"];
  const { outputFiles } = await build({ ...FOR_NODE, entryPoints, write: false });
  const module = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
  return module.manifestJsonSchema();
}
