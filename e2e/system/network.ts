import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export interface Machine {
  /** Runs a command on it. `ip netns exec` would also hide the cgroups. */
  prefix: string[];
  /** Packets vanish both ways, and neither end is told. */
  cutOff(): void;
  reconnect(): void;
}

const ip = (command: string): unknown => execFileSync("ip", command.split(" "));

/** Network namespaces, each with one cable to `address` on this machine and no route to anywhere else. */
export function createNetwork(count: number): { address: string; machines: Machine[] } {
  // The range that RFC 2544 sets aside for tests.
  const [third, tag] = [randomInt(256), randomInt(2 ** 24).toString(16)];
  const address = `198.18.${third}.1`;
  const machines = Array.from({ length: count }, (_, index): Machine => {
    const [name, own] = [`torpor${tag}${index}`, `198.18.${third}.${index + 2}`];
    ip(`netns add ${name}`);
    onTestFinished(() => void ip(`netns delete ${name}`));
    ip(`link add ${name} type veth peer name cable netns ${name}`);
    onTestFinished(() => void ip(`link delete ${name}`));
    ip(`address add ${address} peer ${own} dev ${name}`);
    ip(`-n ${name} address add ${own} peer ${address} dev cable`);
    for (const link of [`link set ${name}`, `-n ${name} link set lo`, `-n ${name} link set cable`]) ip(`${link} up`);
    return {
      prefix: ["nsenter", `--net=/run/netns/${name}`],
      cutOff: () => void ip(`-n ${name} link set cable down`),
      reconnect: () => void ip(`-n ${name} link set cable up`),
    };
  });
  return { address, machines };
}

/** A self-signed certificate for an address. */
export function createCertificate(folder: string, address: string): { cert: string; key: string } {
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=torpor".split(" ");
  execFileSync("openssl", [...request, "-addext", `subjectAltName=IP:${address}`, "-out", cert, "-keyout", key], {
    stdio: "ignore",
  });
  return { cert, key };
}
