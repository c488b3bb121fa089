// What the scripted agent does with a pull request that it watches or confirms.

import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { exampleText, SAMPLE, SAMPLE_CHECK, SAMPLE_FILES } from './sample-files.ts';
import { commit, type Stage, succeed } from './stage.ts';

/** The session ends without a verdict, so that the pull request goes to a person. */
export class CannotJudge extends Error {}

const blobId = (text: string) =>
  createHash('sha1')
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest('hex');

const KNOWN_FILES = new Set(
  [
    ...Object.entries(SAMPLE_FILES),
    [SAMPLE.file, String(SAMPLE_FILES[SAMPLE.file]).replace(SAMPLE.fault, SAMPLE.fix)],
    ...['250', '750'].map((cents) => ['README.md', SAMPLE_FILES['README.md'] + exampleText(cents)]),
  ].map(([name, text = '']) => `${blobId(text)} ${String(name)}`),
);

/**
 * Whether all of the sample's files are there, and nothing in the whole history is other than the script wrote
 * it. The history counts, or a change that put the sample in the place of a real project would pass.
 */
async function isOwnSample(stage: Stage): Promise<boolean> {
  const history = await stage.run('git', 'rev-list', '--objects', 'HEAD');
  const tree = await stage.run('git', 'ls-tree', '-r', 'HEAD');
  if (history.failed || tree.failed) return false;
  const present = tree.output.split('\n').map((line) => line.replace(/^100644 blob (\w+)\t/, '$1 '));
  const past = history.output.split('\n').filter((line) => / ./.test(line));
  return (
    present.length === Object.keys(SAMPLE_FILES).length &&
    [...present, ...past].every((file) => KNOWN_FILES.has(file))
  );
}

export async function review(stage: Stage, disclaimer: string): Promise<string> {
  await stage.think('I am scripted, so I can only judge a change that I know by heart.');
  if (!(await isOwnSample(stage))) {
    await stage.milestone('The scripted agent cannot judge this change. A person has to review it');
    throw new CannotJudge();
  }
  const { failed } = await stage.run('sh', '-c', SAMPLE_CHECK);
  const finding = failed
    ? `\`${SAMPLE_CHECK}\` fails.`
    : 'The total counts quantities, and the tests and the README agree with it.';
  const body = `${finding}\n\n${disclaimer}`;
  await stage.call('review', { verdict: failed ? 'request-changes' : 'approve', body });
  return body;
}

/** Corrects the sample's README from the log of its check, which is in the prompt. */
export async function mend(stage: Stage, prompt: string): Promise<string> {
  const [found, line, says, gives] =
    /README\.md:(\d+): the example says (\d+), but gives (\d+)/.exec(prompt) ?? [];
  if (!found || !(await isOwnSample(stage))) return 'I cannot mend this, so I changed nothing.';
  await stage.think(
    'I am scripted. The example was written before the fix, and the log has the right figure.',
  );
  await stage.milestone(`Read the log: ${found}`);
  await stage.edit('Edit README.md', async () => {
    const lines = (await readFile('README.md', 'utf8')).split('\n');
    const corrected = lines.map((text, index) =>
      index + 1 === Number(line) ? text.replace(`// ${says}`, `// ${gives}`) : text,
    );
    await writeFile('README.md', corrected.join('\n'));
  });
  succeed(await stage.run('sh', '-c', SAMPLE_CHECK), 'The check still fails after the scripted fix');
  await commit(stage, 'README.md', "Correct the README's example");
  return `The README's example now says ${gives}.`;
}
