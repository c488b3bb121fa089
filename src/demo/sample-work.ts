// What the scripted agent does in the sample project, as a lead or with a share.

import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { EXAMPLE, exampleText, SAMPLE } from './sample-files.ts';
import { commit, type Stage, succeed } from './stage.ts';

const holds = async (file: string, text: string) =>
  (await readFile(file, 'utf8').catch(() => '')).includes(text);

export const isSample = (): Promise<boolean> => holds('package.json', `"${SAMPLE.name}"`);

export const isFaulty = async (): Promise<boolean> =>
  (await holds(SAMPLE.file, SAMPLE.fault)) && !(await holds(SAMPLE.file, SAMPLE.fix));

export const runTests = (stage: Stage) => stage.run(process.execPath, '--test');

/** Fixes the sample. It also gives a share and asks for a deploy, if the task calls for them. */
export async function leadSample(stage: Stage, request: string, prompt: string): Promise<string> {
  const other = /^You lead this task\. (@[\w/-]+)/m.exec(prompt)?.[1];
  if (other) {
    await stage.call('share_work', { to: other, brief: 'Add an example to the README' });
    await stage.milestone(`Gave the README to ${other}`);
  }
  const fixed = await fixSample(stage);
  const target = /\bdeploy (?:it )?to ([\w-]+)/i.exec(request)?.[1];
  if (!target) return fixed;
  const asked = await stage.call('request_deploy', { target }).then(
    () => `I asked for a deploy to ${target}.`,
    (error: Error) => error.message,
  );
  return `${fixed} ${asked}`;
}

export async function fixSample(stage: Stage): Promise<string> {
  const steps = ['Run the tests', `Fix ${SAMPLE.file}`, 'Run the tests again', 'Commit the fix'];
  await stage.think('I am scripted, and I know this repository. First I want to see the test fail.');
  await stage.plan(steps, 0);
  const before = await runTests(stage);
  await stage.plan(steps, 1);
  if (!before.failed) return 'The tests pass already, so I changed nothing.';

  await stage.think('The total adds each price once, whatever the quantity. It has to multiply.');
  await stage.milestone('Found the cause: the total ignores quantities');
  await stage.edit(`Edit ${SAMPLE.file}`, async () => {
    await writeFile(SAMPLE.file, (await readFile(SAMPLE.file, 'utf8')).replace(SAMPLE.fault, SAMPLE.fix));
  });
  await stage.plan(steps, 2);
  succeed(await runTests(stage), 'The tests still fail after the scripted fix');
  await stage.plan(steps, 3);
  await commit(stage, SAMPLE.file, 'Count quantities in the basket total');
  await stage.plan(steps, 4);
  return `Fixed the failing test: \`${SAMPLE.file}\` now multiplies each price by its quantity. The tests pass, and the fix is committed.`;
}

/** The share's copy still has the fault, so what it writes down is wrong once the lead's fix is merged in. */
export async function describeSample(stage: Stage): Promise<string> {
  await stage.think('I am scripted. I will run an example, and write down what it gives.');
  const code = `import('./${SAMPLE.file}').then(({ total }) => console.log(String(${EXAMPLE})))`;
  const ran = await stage.run(process.execPath, '--eval', code);
  succeed(ran, 'The example does not run');
  await stage.milestone(`Ran the example on my copy: ${ran.output}`);
  await stage.edit('Edit README.md', () => appendFile('README.md', exampleText(ran.output)));
  await commit(stage, 'README.md', 'Add an example to the README');
  return 'The README now has an example.';
}
