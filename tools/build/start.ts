// `npm start`: builds everything and serves the playground on loopback.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { preview } from "vite";
import { ROOT } from "../setup/shell.ts";
import { BUILD_OPTIONS, buildAll } from "./build.ts";

const { values } = parseArgs({
  options: { ...BUILD_OPTIONS, port: { type: "string", default: process.env.PORT ?? "4173" } },
});
await buildAll(values);
const server = await preview({
  configFile: false,
  root: join(ROOT, "www"),
  appType: "mpa",
  preview: { host: "127.0.0.1", port: Number(values.port) },
});
console.log(`The playground is at ${server.resolvedUrls?.local[0]}`);
