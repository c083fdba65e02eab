import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Starts the packaged server on a free loopback port, in a new folder. */
export async function startServer() {
  const root = mkdtempSync(join(tmpdir(), "millrace-console-"));
  const folder = join(root, "files");
  mkdirSync(folder);
  const token = randomUUID();
  const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin", "java") : "java";
  const jar = resolve(process.env.MILLRACE_JAR ?? "../cli/target/millrace.jar");
  const child = spawn(
    java,
    ["-XX:TieredStopAtLevel=1", "-jar", jar, "serve", "--data", join(root, "data"), "--port", "0"],
    {
      cwd: folder,
      env: { ...process.env, MILLRACE_TOKEN: token },
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  const ended = once(child, "close");
  let log = "";
  const origin = new Promise<string>((found, failed) => {
    child.stderr.on("data", (chunk) => {
      log += chunk;
      const address = log.match(/listening on (http:\S+)\s/)?.[1];
      if (address) found(address);
    });
    ended.then(() => failed(new Error(`The server ended:\n${log}`)), failed);
  });
  async function stop() {
    child.kill("SIGKILL");
    await ended;
    rmSync(root, { recursive: true });
  }
  /** Calls the API, as another user would. */
  async function call(method: string, request: unknown) {
    const response = await fetch(`${await origin}/millrace.v1.Control/${method}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
      body: JSON.stringify(request),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  return { origin, folder, token, stop, call, freeze: () => child.kill("SIGSTOP"), thaw: () => child.kill("SIGCONT") };
}

/** A loopback port that hangs up on whoever connects. */
export async function closingPort() {
  const listener = createServer((socket) => socket.destroy())
    .listen(0, "127.0.0.1")
    .unref();
  await once(listener, "listening");
  return { port: (listener.address() as AddressInfo).port, close: () => listener.close() };
}
