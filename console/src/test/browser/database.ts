import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { closingPort } from "./server";

const DEBIAN = "/usr/lib/postgresql";

/** The folder of PostgreSQL's programs, if its server is installed. */
export const programs = [
  ...(process.env.PATH ?? "").split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
].find((folder) => ["pg_ctl", "postgres", "psql"].every((name) => existsSync(join(folder, name))));

/** Starts a PostgreSQL server on a free loopback port, in a new folder. */
export async function startDatabase() {
  const folder = mkdtempSync(join(tmpdir(), "millrace-database-"));
  const { port, close } = await closingPort();
  close();
  // PostgreSQL won't run as root.
  const asUser = process.getuid() === 0 ? ["runuser", "-u", "nobody", "--"] : [];
  if (asUser.length > 0) chmodSync(folder, 0o777);
  function run(program: string, ...args: string[]) {
    const [command, ...rest] = [...asUser, join(programs, program), ...args];
    return execFileSync(command, rest, { cwd: folder, encoding: "utf8" });
  }
  const start = () => run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", `-h 127.0.0.1 -k '' -p ${port}`);
  const kill = () => run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate");
  run("initdb", "-D", "data", "-U", "ann", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  start();
  return {
    url: `jdbc:postgresql://127.0.0.1:${port}/postgres`,
    query: (sql: string) => run("psql", "-XAt", `postgresql://ann@127.0.0.1:${port}/postgres`, "-c", sql).trim(),
    start,
    kill,
    remove() {
      if (existsSync(join(folder, "data", "postmaster.pid"))) kill();
      rmSync(folder, { recursive: true });
    },
  };
}
