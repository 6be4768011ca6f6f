import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import sirv from "sirv";
import { notFound } from "../errors.ts";
import type { Exchange } from "./exchange.ts";

const POLICY = [
  "default-src 'none'",
  // The terminal and the charts set styles as they draw.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** Serves the exported dashboard. Its files hold no data, so they need no token. */
export function serveDashboard(folder: string): (exchange: Exchange) => Promise<void> {
  // `dev` looks files up as they are asked for, so that a new build is served without a restart.
  const serveAsset = sirv(folder, {
    dev: true,
    etag: true,
    extensions: [],
    setHeaders(response, path) {
      protect(response, []);
      response.setHeader(
        "cache-control",
        path.startsWith("/_next/static/") ? "max-age=31536000, immutable" : "no-cache",
      );
    },
  });

  async function servePage(response: ServerResponse, status: number, name: string): Promise<boolean> {
    const html = await readFile(join(folder, `${name}.html`), "utf8").catch(() => null);
    if (html === null) return false;
    protect(
      response,
      [...html.matchAll(/<script(?![^>]*\ssrc=)[^>]*>(.*?)<\/script>/gs)].map((match) => match[1] ?? ""),
    );
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", "cache-control": "no-cache" }).end(html);
    return true;
  }

  return async ({ request, response, url }) => {
    const page = url.pathname === "/" ? "index" : /^\/([\w/-]*\w)(?:\/|\.html)?$/.exec(url.pathname)?.[1];
    if (page && (await servePage(response, 200, page))) return;
    let missing = false;
    serveAsset(request, response, () => {
      missing = true;
    });
    if (missing && !(await servePage(response, 404, "404"))) {
      throw notFound("The dashboard isn't built. Build it with: npm run build");
    }
  };
}

/** Only our own files may run, and the inline scripts that the build wrote into this page. */
function protect(response: ServerResponse, inlineScripts: string[]): void {
  const hashes = inlineScripts.map((script) => ` 'sha256-${hash("sha256", script, "base64")}'`).join("");
  response.setHeader("content-security-policy", `${POLICY}; script-src 'self'${hashes}`);
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");
  response.setHeader("cross-origin-opener-policy", "same-origin");
}
