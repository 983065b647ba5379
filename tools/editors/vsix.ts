// `npm run build:vscode`: builds everything, then the extension.
import { parseArgs } from "node:util";
import { BUILD_OPTIONS, buildAll } from "../build/build.ts";
import { packExtension } from "./extension.ts";

await buildAll(parseArgs({ options: BUILD_OPTIONS }).values);
console.log(await packExtension());
