import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { root } from "./checkout.mjs";
import { NEXT, NEXT_ENV } from "./dashboard.mjs";

const HOST = "127.0.0.1";
const CONTROL_PLANE = /^\/(trpc|api|sign-in|session|healthz|metrics)\b/;

/**
 * Runs `next dev` behind one port with the control plane, which refuses pages from any other origin.
 * `serverPort` says where the control plane is at the moment.
 */
export async function serveLiveDashboard(serverPort) {
  const front = await listen(createServer(forward).on("upgrade", tunnel), Number(process.env.PORT ?? 3000));
  const probe = await listen(createServer(), 0);
  const nextPort = probe.address().port;
  await once(probe.close(), "close");
  const next = spawn(process.execPath, [NEXT, "dev", "apps/web", "--hostname", HOST, "--port", nextPort], {
    cwd: root,
    env: { ...process.env, ...NEXT_ENV },
    // Its banner would offer an address that can't sign in.
    stdio: ["ignore", "ignore", "inherit"],
  });

  const targetOf = ({ url }) => ({ host: HOST, port: CONTROL_PLANE.test(url) ? serverPort() : nextPort });

  function forward(incoming, response) {
    const { method, url: path, headers } = incoming;
    const outgoing = request({ ...targetOf(incoming), method, path, headers }, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {}),
    );
    incoming.pipe(outgoing).on("error", () => response.destroy());
  }

  function tunnel(incoming, socket) {
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const target = connect(targetOf(incoming));
    target.write(`GET ${incoming.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
    pipeline(socket, target, socket, () => {});
  }

  return { url: `http://${HOST}:${front.address().port}`, stop: () => next.kill() };
}

async function listen(server, port) {
  await once(server.listen(port, HOST), "listening");
  return server;
}
