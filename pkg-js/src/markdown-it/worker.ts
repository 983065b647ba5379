/** The other thread of build-now.ts. */
import { serve } from "../library/thread.ts";
import { buildExamples } from "../markdown/example.ts";
import type { Request } from "./build-now.ts";

serve<Request>(({ examples, options }) => buildExamples(examples, options));
