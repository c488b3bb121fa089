// The names that journals and tenures give to the parts of a job.

/** `job-1` itself, or one of its shares, in a text. */
export const partIn = (text: string): string => /job-\d+(\.\w+)?/.exec(text)?.[0] ?? '';

export const jobOf = (part: string): string => part.replace(/\..*/, '');

/** Whether it is the job's lead or one of its shares. */
export const isAuthoring = ({ part }: { part: string }, job: string): boolean =>
  jobOf(part) === job && !/\.(fix|review|watch|confirmation|deploy)\b/.test(part);
