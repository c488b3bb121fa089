import { expect, it } from 'vitest';
import { briefOf } from '../../src/rules/brief.ts';

it('leads with the instruction, keeps the task as written, and leaves out what is empty', () => {
  const pieces = {
    instruction: 'Rule',
    prefix: 'Before',
    text: '  @build [core]\n  fix it',
    suffix: 'After',
  };
  expect(briefOf(pieces)).toBe('Rule\n\nBefore\n\n  @build [core]\n  fix it\n\nAfter');
  expect(briefOf({ ...pieces, instruction: '', prefix: ' \n', suffix: '' })).toBe(pieces.text);
});
