// `npm run build`, and `prepare` for git installs and `npm pack`.
import { parseArgs } from "node:util";
import { BUILD_OPTIONS, buildAll } from "./build.ts";

await buildAll(parseArgs({ options: BUILD_OPTIONS }).values);
