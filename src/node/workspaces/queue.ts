export type Queue = <T>(key: string, job: () => Promise<T>) => Promise<T>;

/** Runs the jobs of one key one after another. */
export function createQueue(): Queue {
  const tails = new Map<string, Promise<unknown>>();
  return (key, job) => {
    const result = (tails.get(key) ?? Promise.resolve()).then(job);
    const forget = () => tails.get(key) === tail && tails.delete(key);
    const tail: Promise<unknown> = result.then(forget, forget);
    tails.set(key, tail);
    return result;
  };
}
