import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, type Plugin } from "vite";

/** The bundled libraries' licences ask to travel with their code. */
const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const folders = new Set(
      [...this.getModuleIds()].flatMap((id) => id.match(/^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
    );
    const texts = [...folders]
      .sort()
      .filter(existsSync)
      .flatMap((folder) =>
        readdirSync(folder)
          .filter((file) => /^licen[cs]e/i.test(file))
          .map((file) => `# ${folder.split("node_modules/").pop()}\n\n${readFileSync(join(folder, file), "utf8")}`),
      );
    this.emitFile({ type: "asset", fileName: "licences.txt", source: texts.join("\n\n") });
  },
};

export default defineConfig({
  root: "src/main",
  base: "./",
  plugins: [licences],
  build: {
    outDir: "../../target/classes/io/millrace/console",
    emptyOutDir: true,
    assetsDir: "",
    target: "es2022",
    reportCompressedSize: false,
    // One file, so that an open page never asks a newer server for a part that has gone.
    chunkSizeWarningLimit: 1500,
    rollupOptions: {
      // Libraries mark their modules "use client", which means nothing without a server that renders.
      onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning),
    },
  },
});
