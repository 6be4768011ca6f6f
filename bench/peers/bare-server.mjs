// The least that any durable send over HTTP can do: one insert, and then a line to an agent that is its own child.
// It has no token, admission, event, host or journal.
import { spawn } from "node:child_process";
import { createServer } from "node:http";
import postgres from "postgres";

const { url, script } = JSON.parse(process.argv[2]);
const sql = postgres(url, { max: 1 });
await sql`create table messages (payload text)`;
const agent = spawn("sh", ["-c", script], { stdio: ["pipe", "ignore", "inherit"] });

const server = createServer((request, response) => {
  request.once("data", async (body) => {
    await sql`insert into messages values (${body.toString()})`;
    agent.stdin.write(`${body}\n`);
    response.writeHead(202).end("{}");
  });
});
server.listen(0, "127.0.0.1", () => process.send(server.address().port));
process.on("disconnect", () => process.exit());
