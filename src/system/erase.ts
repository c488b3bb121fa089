import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

// The system's own tools follow no link, take any depth, and keep large trees off the event loop.
const execute = promisify(execFile);

/** Some tools, such as Go's, leave folders that nobody may write to. */
export async function erase(dir: string): Promise<void> {
  await execute('rm', ['-rf', '--', dir]).catch(async () => {
    await execute('chmod', ['-R', '--', 'u+rwX', dir]);
    await execute('rm', ['-rf', '--', dir]);
  });
}
