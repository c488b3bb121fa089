import { createRequire } from 'node:module';
import { execa } from 'execa';

type Call =
  | [method: 'getPassword' | 'deletePassword', service: string, name: string]
  | [method: 'setPassword', service: string, name: string, value: string];

// A locked keychain blocks its caller until someone answers a prompt, and only a process can be made to give up.
const ASK = `
const { library, calls } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
(async () => {
  const answers = [];
  for (const [method, ...words] of calls) answers.push(await require(library)[method](...words));
  return { answers };
})().catch((error) => ({ failure: error.message })).then((reply) => console.log(JSON.stringify(reply)));
`;

/** Makes calls of keytar's, and gives their answers. Values travel through pipes alone. */
export async function askKeychain(
  calls: readonly Call[],
  env: NodeJS.ProcessEnv,
  timeout: number,
): Promise<unknown[]> {
  const input = JSON.stringify({ library: createRequire(import.meta.url).resolve('keytar'), calls });
  const options = { input, env, extendEnv: false, timeout, killSignal: 'SIGKILL', reject: false } as const;
  const { stdout, failed, timedOut } = await execa(process.execPath, ['-e', ASK], options);
  if (timedOut) throw new Error(`it gave no answer within ${timeout / 1000} s, and may be locked`);
  if (failed) throw new Error('its library crashed');
  const reply = JSON.parse(stdout) as { answers: unknown[] } | { failure: string };
  if ('answers' in reply) return reply.answers;
  const unloaded = reply.failure.startsWith('Failed to load keytar');
  throw new Error(unloaded ? 'its library did not load, which on Linux needs libsecret' : reply.failure);
}
