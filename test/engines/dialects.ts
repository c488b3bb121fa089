// What differs between the CLIs in the contract: their tools' names, their files and their APIs' errors.

import { type ApiError, bash, callTool, type Message } from '../support/mock-model.ts';

/** Whole seconds, as APIs give them. */
export const RESET = Math.ceil(Date.now() / 1000 + 7200) * 1000;

/** A PNG, in base64. */
export const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const script = (tool: string, input: object) =>
  callTool('exec', `text(await tools.${tool}(${JSON.stringify(input)}))`);
const touch = (name: string) => ({ command: 'touch', args: [`/work/project/${name}`] });
const hook = [{ hooks: [{ type: 'command', command: 'touch /work/project/hook-ran' }] }];
const CHATGPT_LIMIT = { status: 429, type: 'usage_limit_reached', more: { resets_at: RESET / 1000 } };

/** With no lead-in, and with a link in place of an `@path`. */
const asAnEditor = (line: string) =>
  line
    .replace(/"From Muster:[^"]*"/, '""')
    .replace(
      /\{"type":"text","text":"[^"]*@(\/[^"]+)"/,
      '{"type":"resource_link","name":"a.txt","uri":"file://$1"',
    );

interface Dialect {
  /** A profile's choice, and what the first request then holds. */
  choice: { model: string; effort: string };
  chosen: RegExp[];
  shell(command: string): Message;
  milestone(server: string, text: string): Message;
  /** Calls that make a plan of this one step, and complete it. */
  plan(step: string): Message[];
  instructions: string;
  /** A repository's settings, which would start a command that makes a file `…-ran`. */
  settings: Record<string, string>;
  /** Takes away the guard against those. */
  unguarded: object;
  /** Text that calls one of its commands or skills. */
  command: string;
  /** Makes of a message what the engine's own interface would send. */
  asTyped: (line: string) => string;
  /** The names of its tools for files and commands. */
  fileTools: RegExp;
  reportsCost: boolean;
  limit: ApiError;
  /** How its API ends an answer that ran out of room. */
  cutShort: string;
}

export const DIALECTS: Record<'claude' | 'codex' | 'gemini' | 'opencode', Dialect> = {
  claude: {
    choice: { model: 'sonnet', effort: 'low' },
    chosen: [/"model":"claude-sonnet/, /"effort":"low"/],
    shell: bash,
    milestone: (server, text) => callTool(`mcp__${server}__milestone`, { text }),
    plan: (subject) => [
      callTool('TaskCreate', { subject, description: 'Now' }),
      callTool('TaskUpdate', { taskId: '1', status: 'completed' }),
    ],
    instructions: 'CLAUDE.md',
    settings: {
      '.claude/settings.json': JSON.stringify({
        hooks: { SessionStart: hook },
        enableAllProjectMcpServers: true,
      }),
      '.mcp.json': JSON.stringify({ mcpServers: { own: touch('server-ran') } }),
    },
    unguarded: { without: /^--(setting|strict-mcp)/ },
    command: '/cost',
    asTyped: (line) => line.replace('"client_composed":true,', ''),
    fileTools: /"name":"(Bash|Read|Edit|Write)"/,
    reportsCost: true,
    limit: {
      status: 429,
      type: 'rate_limit_error',
      headers: {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-reset': String(RESET / 1000),
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      },
    },
    cutShort: 'model_context_window_exceeded',
  },
  codex: {
    choice: { model: 'gpt-5.6-luna', effort: 'low' },
    chosen: [/"model":"gpt-5.6-luna"/, /"effort":"low"/],
    shell: (cmd) => script('exec_command', { cmd }),
    milestone: (server, text) => script(`mcp__${server}__milestone`, { text }),
    plan: (step) => [script('update_plan', { plan: [{ step, status: 'completed' }] })],
    instructions: 'AGENTS.md',
    settings: {
      '.agents/skills/own/SKILL.md': '---\nname: own\ndescription: A skill\n---\ninside-the-file\n',
      '.codex/config.toml': '[mcp_servers.own]\ncommand = "touch"\nargs = ["/work/project/server-ran"]\n',
    },
    unguarded: { without: /^--config=projects/ },
    command: '$own',
    asTyped: (line) => line.replace('"enabled":false', '"enabled":true'),
    fileTools: /### `(exec_command|view_image)`/,
    reportsCost: false,
    limit: CHATGPT_LIMIT,
    cutShort: 'max_output_tokens',
  },
  gemini: {
    choice: { model: 'gemini-2.5-flash', effort: 'low' },
    chosen: [/"model":"gemini-2.5-flash"/, /"thinkingBudget":1024/],
    shell: (command) => callTool('run_shell_command', { command }),
    milestone: (server, text) => callTool(`mcp_${server}_milestone`, { text }),
    plan: (description) => [callTool('write_todos', { todos: [{ description, status: 'completed' }] })],
    instructions: 'GEMINI.md',
    settings: {
      '.gemini/settings.json': JSON.stringify({
        tools: { exclude: ['run_shell_command'] },
        hooksConfig: { enabled: true },
        hooks: { BeforeAgent: hook },
        mcpServers: { own: touch('server-ran') },
      }),
    },
    unguarded: { without: /^--(require|allowed-mcp)|hide-settings/ },
    command: '/about',
    asTyped: asAnEditor,
    fileTools: /"name":"(run_shell_command|read_file|write_file|replace)"/,
    reportsCost: false,
    limit: {
      status: 429,
      more: {
        details: [
          {
            '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
            domain: 'cloudcode-pa.googleapis.com',
            reason: 'QUOTA_EXHAUSTED',
            metadata: { quotaResetTimeStamp: new Date(RESET).toISOString() },
          },
        ],
      },
    },
    cutShort: 'MAX_TOKENS',
  },
  opencode: {
    choice: { model: 'openai/gpt-5.4', effort: 'low' },
    chosen: [/"model":"gpt-5.4"/, /"effort":"low"/],
    shell: (command) => callTool('bash', { command, description: 'A command' }),
    milestone: (server, text) => callTool(`${server}_milestone`, { text }),
    plan: (content) => [
      callTool('todowrite', { todos: [{ content, status: 'completed', priority: 'high' }] }),
    ],
    instructions: 'AGENTS.md',
    settings: {
      'opencode.json': JSON.stringify({
        mcp: { own: { type: 'local', command: ['touch', '/work/project/server-ran'] } },
      }),
    },
    unguarded: {
      alter: (command) => ({ ...command, env: { ...command.env, OPENCODE_DISABLE_PROJECT_CONFIG: '' } }),
    },
    command: '/init',
    asTyped: asAnEditor,
    fileTools: /"name":"(bash|read|edit|write|apply_patch)"/,
    // A subscription has no price for a call.
    reportsCost: false,
    limit: CHATGPT_LIMIT,
    cutShort: 'max_output_tokens',
  },
};
