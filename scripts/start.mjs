// `npm start`: serves from this checkout, with the examples applied. Its arguments go to `torpor up`.
import { serveCheckout } from "./build/serve.mjs";

const up = serveCheckout(process.argv.slice(2));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => up.kill(signal));
up.on("close", (status) => process.exit(status ?? 1));
