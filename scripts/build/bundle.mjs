import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./checkout.mjs";
import { licencesOf } from "./licences.mjs";
import { collectAssets, deferImports, rewriteSource, shakeZod } from "./plugins.mjs";

const dist = join(root, "dist");

const SHARED = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20.19",
  write: false,
  metafile: true,
  // V8 keeps a script's source in memory. Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 160,
  legalComments: "none",
  logLevel: "warning",
};

/** Bundled apart, or the daemons would also load whatever parts of a shared library the other commands use. */
const DAEMONS = "cli-daemons-become";

/**
 * The front is what every command loads, as one CommonJS file, which Node starts much sooner than modules. Whatever it
 * reaches by `import()` is in other bundles, split so that each command loads only what it uses. A file that two
 * bundles import exists twice, so they must share no state. A failure leaves dist/ as it was.
 */
export async function bundle() {
  const deferred = {};
  const assets = new Map();
  const front = await build({
    ...SHARED,
    entryPoints: ["apps/cli/src/main.ts"],
    outfile: join(dist, "torpor.cjs"),
    format: "cjs",
    define: { "import.meta.filename": "__filename" },
    plugins: [deferImports(deferred)],
  });
  const { [DAEMONS]: daemons, ...commands } = deferred;
  const bundles = [front, ...(await Promise.all([split({ [DAEMONS]: daemons }, assets), split(commands, assets)]))];
  const schema = await manifestSchema();

  mkdirSync(dist, { recursive: true });
  for (const name of readdirSync(dist)) if (name !== "web") rmSync(join(dist, name), { recursive: true });
  for (const { path, contents } of bundles.flatMap(({ outputFiles }) => outputFiles)) writeFileSync(path, contents);
  for (const [copy, source] of assets) cpSync(source, join(dist, copy), { recursive: true });
  writeFileSync(join(dist, "agent.schema.json"), `${JSON.stringify(schema, null, 2)}\n`);
  writeFileSync(
    join(dist, "licences.txt"),
    licencesOf(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
  );
}

function split(entryPoints, assets) {
  return build({
    ...SHARED,
    entryPoints,
    outdir: dist,
    format: "esm",
    splitting: true,
    // These bring WebAssembly and native code, and are the only packages that an install fetches.
    external: Object.keys(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).dependencies),
    // CommonJS libraries require Node's own modules at run time.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    alias: { "abort-controller": "./scripts/build/native-abort.mjs" },
    plugins: [rewriteSource(collectAssets(assets), shakeZod)],
  });
}

async function manifestSchema() {
  const { outputFiles } = await build({
    ...SHARED,
    entryPoints: ["packages/core/src/manifest/schema.ts"],
    format: "esm",
  });
  const module = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
  return module.manifestJsonSchema();
}
