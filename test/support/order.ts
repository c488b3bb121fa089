import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These take long, or mostly wait. Begun last, they would leave the cores idle at the end. */
const FIRST = [
  'chaos/run',
  'simulation/',
  'job/',
  'demo/demo',
  'network/partition',
  'engines/contract',
  'web/',
];

export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => {
      const index = FIRST.findIndex((name) => moduleId.includes(`/test/${name}`));
      return index < 0 ? FIRST.length : index;
    };
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
