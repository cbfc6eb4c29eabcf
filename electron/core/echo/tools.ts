import { structureOf } from '../../../shared/echo/structure';

/** A call as the client wrote it. */
export interface SentCall {
  params: unknown;
  meta: unknown;
  sessionId: string | null;
}

interface EchoTool {
  name: string;
  title: string;
  description: string;
  /** Only suggestions, for clients that build a form. Any argument is accepted. */
  properties: Record<string, { type: string; description: string }>;
  report: (call: SentCall) => object;
}

export const ECHO_TOOLS: EchoTool[] = [
  {
    name: 'debug_echo',
    title: 'Echo',
    description:
      'Returns the arguments and _meta of this call exactly as they arrived, with the time and the HTTP session id. Takes any arguments.',
    properties: { message: { type: 'string', description: 'Any text. Other arguments are echoed too.' } },
    report: (call) => call,
  },
  {
    name: 'debug_inspect',
    title: 'Inspect',
    description:
      'Describes the type and structure of every argument, recursively, and points out strings that hold JSON. Takes any arguments.',
    properties: {},
    report: ({ params }) => ({ inspection: structureOf(params) }),
  },
  {
    name: 'debug_server_info',
    title: 'Server info',
    description: "Returns the echo server's Node version, platform, uptime in seconds and memory in bytes.",
    properties: {},
    report: () => ({
      nodeVersion: process.version,
      platform: process.platform,
      arch: process.arch,
      pid: process.pid,
      uptime: process.uptime(),
      memory: process.memoryUsage(),
    }),
  },
];
