// `npm run setup`: installs every tool and builds nothing. The other commands install what they lack themselves.
import { chromiumPath } from "./chromium.ts";
import { CACHE, say } from "./shell.ts";
import { wasmToolsPath } from "./wasm-tools.ts";

wasmToolsPath();
await chromiumPath();
say(`The tools are ready in ${CACHE}`);
