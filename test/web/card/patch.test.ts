import { expect, it } from 'vitest';
import { readPatch } from '../../../src/web/card/patch.ts';

const PATCH = `diff --git a/my notes.sql b/my notes.sql
index 1111111..2222222 100644
--- a/my notes.sql
+++ b/my notes.sql
@@ -1,2 +1,2 @@
 select 1;
--- a comment
+++ counter
diff --git a/old b/new
rename from old
`;

it('tells changed lines from the headings that they resemble', () => {
  expect(readPatch(PATCH, 100).map(({ kind, text }) => `${kind}: ${text}`)).toEqual([
    'file: my notes.sql',
    'hunk: @@ -1,2 +1,2 @@',
    'context:  select 1;',
    'removed: --- a comment',
    'added: +++ counter',
    'file: a/old b/new',
    'hunk: rename from old',
  ]);
});

it('reads no further than it is asked to', () => {
  expect(readPatch(PATCH, 3)).toHaveLength(3);
});
