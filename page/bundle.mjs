// node bundle.mjs OUTPUT: makes src/ and the libraries that it uses into one file of HTML.
// The libraries are taken from the working folder, so that a build leaves the sources alone.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const source = fileURLToPath(new URL("src", import.meta.url));
const esbuild = createRequire(resolve("package.json"))("esbuild");

function bundle(entry) {
  return esbuild.buildSync({
    entryPoints: [join(source, entry)],
    nodePaths: [resolve("node_modules")],
    bundle: true,
    minify: true,
    target: "es2022",
    write: false,
    metafile: true,
  });
}

/** The libraries' licences ask that their notices go with every copy. */
function notices(metafile) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  const folders = inputs
    .filter(([, input]) => input.bytesInOutput > 0)
    .flatMap(([path]) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  return [...new Set([...new Set(folders)].map((folder) => readFileSync(join(folder, "LICENSE"), "utf8")))].join("\n");
}

const script = bundle("main.ts");
const parts = {
  style: bundle("style/index.css").outputFiles[0].text,
  script: `/*\n${notices(script.metafile)}*/\n${script.outputFiles[0].text}`,
};
const page = readFileSync(join(source, "index.html"), "utf8");
writeFileSync(
  process.argv[2],
  page.replace(/\/\* (style|script) \*\//g, (_, name) => parts[name]),
);
